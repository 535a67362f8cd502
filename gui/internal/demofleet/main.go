// Demofleet fills the current folder, or the one named, with the 500 generated
// reports that the screenshots show.
package main

import (
	"cmp"
	"flag"
	"log"

	"github.com/tenterhook/tenterhook/internal/report/reporttest"
)

func main() {
	flag.Parse()
	if err := reporttest.Write(cmp.Or(flag.Arg(0), "."), 500, reporttest.OneOddDigest); err != nil {
		log.Fatal(err)
	}
}
