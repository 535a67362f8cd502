// Package hook holds the events of an agent's work, and is the SDK for writing
// hooks in Go. The same source builds as a program and as a WASI module.
//
// A hook passes handlers to [Main]. The type of a handler's argument chooses
// its event, and has a method for each answer that the event accepts and for no
// other. A handler that calls none of them leaves the action alone.
//
//	func main() {
//		hook.Main(hook.On(func(e *hook.PreToolUseEvent) error {
//			if strings.Contains(e.Input["command"].Text(), "--no-verify") {
//				e.Deny("commit hooks must run")
//			}
//			return nil
//		}))
//	}
//
// [Specs] and [Document] are the host's side: what each event accepts, and the
// record of what its hooks decided.
package hook
