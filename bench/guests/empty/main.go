// Command empty is the yardstick: what starting any Go program costs.
package main

func main() {}
