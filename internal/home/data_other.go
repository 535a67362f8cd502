//go:build !linux

package home

import "github.com/adrg/xdg"

func dataFolder() string { return xdg.DataHome }
