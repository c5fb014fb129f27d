package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of CPU time in /proc, which is the same on every kernel.
const clockTick = 10 * time.Millisecond

type process struct {
	id, parent int
	// cpu includes the children that it has waited for.
	cpu time.Duration
}

// readProcess reports false for a process that has ended.
func readProcess(id int) (process, bool) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	// Fields are numbered as in proc_pid_stat(5). The second is a name in brackets, and may hold spaces.
	const parent, user, system, childrenUser, childrenSystem = 4, 14, 15, 16, 17
	fromThird := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
	if len(fromThird) < childrenSystem {
		return process{}, false
	}
	field := func(number int) int {
		value, _ := strconv.Atoi(fromThird[number-3])
		return value
	}
	ticks := field(user) + field(system) + field(childrenUser) + field(childrenSystem)
	return process{id, field(parent), time.Duration(ticks) * clockTick}, true
}

// descendants are the tool that is being measured, and all that it started.
func descendants() []process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(id); ok {
				children[p.parent] = append(children[p.parent], p)
			}
		}
	}
	all := children[os.Getpid()]
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i].id]...)
	}
	return all
}

func cpuOfDescendants() (total time.Duration) {
	for _, p := range descendants() {
		total += p.cpu
	}
	return total
}

// memoryOfDescendants adds up their PSS, in which a page that several share counts once in all.
func memoryOfDescendants() (total int64) {
	for _, p := range descendants() {
		total += procBytes(fmt.Sprintf("/proc/%d/smaps_rollup", p.id), "Pss")
	}
	return total
}

// procValue finds the line "key: value" in a file.
func procValue(file, key string) string {
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(file, key string) int64 {
	kibibytes, _ := strconv.ParseInt(strings.TrimSuffix(procValue(file, key), " kB"), 10, 64)
	return kibibytes * 1024
}
