package main

import "fmt"

// A target bounds one figure of salmon's.
type target struct {
	row    row
	claim  string
	figure figure
	holds  func(float64) bool
}

// A figure is worked out from a row's medians. It reports whether all that it needs was measured.
type figure func(results, row) (float64, bool)

var targets = []target{
	nearFloor(10, 1.15),
	{row{check, 100}, "OpenTofu's wall time over salmon's is above 1", speedup, func(x float64) bool { return x > 1 }},
	nearFloor(100, 1.15),
	faster(row{check, 1000}, 8),
	nearFloor(1000, 1.15),
	nearFloor(10000, 1.25),
	{row{check, 10000}, "salmon's own memory is under 200 MB", ownMegabytes, func(x float64) bool { return x < 200 }},
	{row{check, 10000}, "salmon's own CPU over that at 1000 is at most 12", ownCPUGrowth, func(x float64) bool { return x <= 12 }},
	{row{serve, 1000}, "lists of any one kind in an idle pass are at most 1", mostLists, func(x float64) bool { return x <= 1 }},
	faster(row{up, 100}, 3),
	faster(row{down, 100}, 1),
}

func faster(r row, times float64) target {
	claim := fmt.Sprintf("OpenTofu's wall time over salmon's is at least %g", times)
	return target{r, claim, speedup, func(x float64) bool { return x >= times }}
}

func nearFloor(instances int, times float64) target {
	claim := fmt.Sprintf("salmon's wall time over the floor is at most %g", times)
	return target{row{check, instances}, claim, over(floor), func(x float64) bool { return x <= times }}
}

// judge gives the figure and the verdict, as they are printed.
func (t target) judge(all results) (measured, verdict string) {
	x, ok := t.figure(all, t.row)
	switch {
	case !ok:
		return "", "not run"
	case t.holds(x):
		return fmt.Sprintf("%.3g", x), "met"
	}
	return fmt.Sprintf("%.3g", x), "**missed**"
}

// over is salmon's wall time as a multiple of another's.
func over(other tool) figure {
	return func(all results, r row) (float64, bool) {
		ours, haveOurs := all.median(series{r, salmon})
		theirs, haveTheirs := all.median(series{r, other})
		return ours.wall.Seconds() / theirs.wall.Seconds(), haveOurs && haveTheirs
	}
}

func speedup(all results, r row) (float64, bool) {
	x, ok := over(tofu)(all, r)
	return 1 / x, ok
}

func ownMegabytes(all results, r row) (float64, bool) {
	s, ok := all.median(series{r, salmon})
	return float64(s.ownMemory) / megabyte, ok
}

func ownCPUGrowth(all results, r row) (float64, bool) {
	large, haveLarge := all.median(series{r, salmon})
	small, haveSmall := all.median(series{row{r.work, r.instances / 10}, salmon})
	return large.ownCPU.Seconds() / small.ownCPU.Seconds(), haveLarge && haveSmall
}

// mostLists takes the worst run: a count has no noise for a median to remove.
func mostLists(all results, r row) (float64, bool) {
	most := 0
	for _, s := range all[series{r, salmon}] {
		most = max(most, s.mostLists)
	}
	return float64(most), most > 0
}
