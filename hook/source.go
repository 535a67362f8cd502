//go:build !wasip1

package hook

import "embed"

// Source holds the SDKs for Go, C and Rust, which "tenter new" writes into a
// plugin's folder. A module does not carry it.
//
//go:embed *.go fetch/*.go c/hook.h rust/hook.rs
var Source embed.FS
