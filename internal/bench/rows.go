package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	defaultRows = "check-10,check-100,check-1000,check-10000,serve-1000,up-down-100"
	// Above this size OpenTofu's plans alone would take longer than all the rest.
	mostForTofu = 1000
)

type work string

const (
	check  work = "check"
	up     work = "up"
	down   work = "down"
	upDown work = "up-down" // measured together, since a down needs an up
	serve  work = "serve"
)

// A row is some work on a stack of some size.
type row struct {
	work      work
	instances int
}

func (r row) String() string { return fmt.Sprintf("%s-%d", r.work, r.instances) }

var rowName = regexp.MustCompile(`^(check|up-down|serve)-([1-9]\d{0,4})$`)

func parseRows(list string) ([]row, error) {
	var rows []row
	for name := range strings.SplitSeq(list, ",") {
		match := rowName.FindStringSubmatch(strings.TrimSpace(name))
		if match == nil {
			return nil, fmt.Errorf("--rows: %q is no row: write some such as %s", name, defaultRows)
		}
		instances, _ := strconv.Atoi(match[2])
		rows = append(rows, row{work(match[1]), instances})
	}
	return rows, nil
}
