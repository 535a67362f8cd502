// Package confine starts a process that the Linux kernel holds to a job.Confinement.
//
// Landlock is the boundary for files. A seccomp filter closes what Landlock leaves
// open, and shows a supervisor each call that names a file, a socket or a process.
// The supervisor then does one of three things:
//
//   - It lets the call go on, if the kernel will judge it rightly. A process that
//     swaps the path at that moment gains nothing, since the kernel still decides.
//   - It refuses the call, and records that.
//   - It makes the call itself, from its own copy of the arguments, where the job allows
//     what Landlock cannot express, such as a new file beside a hidden one.
package confine
