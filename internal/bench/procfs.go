package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of CPU time in /proc, which is the same on every kernel.
const clockTick = 10 * time.Millisecond

type processStat struct {
	parent int
	cpu    time.Duration
	memory int64
}

func statOf(pid int) (processStat, error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return processStat{}, err
	}
	// Fields are numbered as in proc_pid_stat(5). The second is a name in brackets, and may hold spaces.
	const parent, userTime, systemTime, residentPages = 4, 14, 15, 24
	fromThird := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
	if len(fromThird) < residentPages {
		return processStat{}, fmt.Errorf("/proc/%d/stat is too short", pid)
	}
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fromThird[number-3], 10, 64)
		return value
	}
	return processStat{
		parent: int(field(parent)),
		cpu:    time.Duration(field(userTime)+field(systemTime)) * clockTick,
		memory: field(residentPages) * int64(os.Getpagesize()),
	}, nil
}

// ownCPUAtExit waits for a child to end, and reads its CPU time while that is still apart from its children's.
func ownCPUAtExit(pid int) (time.Duration, error) {
	if err := waitWithoutReaping(pid); err != nil {
		return 0, err
	}
	stat, err := statOf(pid)
	return stat.cpu, err
}

// peakMemory is zero once the process has ended.
func peakMemory(pid int) int64 {
	return procBytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
}

// treeMemory adds up the resident memory of the processes and of all their descendants.
func treeMemory(roots []int) (total int64) {
	stats, children := map[int]processStat{}, map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			stats[pid], _ = statOf(pid) // it may have ended meanwhile
			children[stats[pid].parent] = append(children[stats[pid].parent], pid)
		}
	}
	for queue := slices.Clone(roots); len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		total += stats[queue[0]].memory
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
