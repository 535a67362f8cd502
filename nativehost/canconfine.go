package nativehost

// CanConfine says why this machine cannot confine a process, or returns nil.
func CanConfine() error { return nil }
