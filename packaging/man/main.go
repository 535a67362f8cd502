// Man writes a manual page for each of tenter's verbs into a folder.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/tenterhook/tenterhook/internal/cli"
	"github.com/tenterhook/tenterhook/internal/home"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: man FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "man:", err)
		os.Exit(1)
	}
}

func write(dir string) error {
	root := cli.Root()
	escape(root)
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Tenterhook " + home.Version, Manual: "Tenterhook manual"}, dir)
}

// escape keeps help text as it is written. Cobra reads it as Markdown, and
// would drop <plugin> as a tag.
func escape(command *cobra.Command) {
	literal := strings.NewReplacer(`\`, `\\`, "<", `\<`, ">", `\>`, "*", `\*`, "_", `\_`, "~", `\~`).Replace
	command.Use, command.Short, command.Long = literal(command.Use), literal(command.Short), literal(command.Long)
	command.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = literal(flag.Usage) })
	for _, verb := range command.Commands() {
		escape(verb)
	}
}
