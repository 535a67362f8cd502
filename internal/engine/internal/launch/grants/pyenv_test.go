//go:build linux

package grants

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestAPlainChoiceOfPythonSkipsPyenvsShim(t *testing.T) {
	for name, test := range map[string]struct{ variable, inProject, want string }{
		"pyenv's own choice":      {want: "3.11"},
		"the project's":           {inProject: "3.12\r\n", want: "3.12"},
		"the variable's":          {variable: "3.12", inProject: "3.11\n", want: "3.12"},
		"several versions":        {inProject: "3.12\n3.11\n", want: "shim"},
		"one that is not there":   {inProject: "3\n", want: "shim"},
		"a path in place of one":  {inProject: "../versions/3.12\n", want: "shim"},
		"the system's own Python": {variable: "system", want: "shim"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.write(fixture.Files{
				".pyenv/version": "3.11\n", ".pyenv/shims/python3": "#!/bin/sh\necho shim",
				".pyenv/versions/3.11/bin/python3": "#!/bin/sh\necho 3.11", ".pyenv/versions/3.12/bin/python3": "#!/bin/sh\necho 3.12",
			})
			if test.inProject != "" {
				l.write(fixture.Files{"code/app/.python-version": test.inProject})
			}
			l.setenv("PATH", "~/.pyenv/shims:/usr/bin:/bin")
			l.setenv("PYENV_VERSION", test.variable)
			l.prints("python3", test.want)
		})
	}
}
