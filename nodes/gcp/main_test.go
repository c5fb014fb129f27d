package gcp_test

import (
	"flag"
	"log"
	"testing"
)

func TestMain(m *testing.M) {
	flag.Parse()
	// An example cannot skip itself, and this one runs gcloud.
	if testing.Short() && flag.Lookup("test.skip").Value.String() == "" {
		if err := flag.Set("test.skip", "^Example$"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
