package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func TestStatus(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	web, db := ok("instance/web-1"), resized("db")
	web.Plan.Status = engine.Status{
		State: "RUNNING", Size: "e2-small", Location: "europe-west1-b", Addresses: []string{"203.0.113.7", "10.0.0.2"},
		Since: now.Add(-50*time.Hour - time.Minute), Deadline: now.Add(90*time.Minute + time.Second),
		Link: "https://x/web",
	}
	db.Plan.Status = engine.Status{State: "TERMINATED", Link: hostile}
	statusOn := func(terminal func() (int, int)) string {
		var out strings.Builder
		report.Status(&out, report.Options{Command: "status", Stack: "shop", Terminal: terminal},
			[]engine.Result{web, db}, now)
		return out.String()
	}
	require.Equal(t, `salmon status: stack shop

NODE            STATE       SIZE      LOCATION        ADDRESS      INTERNAL  UPTIME  STOPS IN  VERDICT
instance/web-1  RUNNING     e2-small  europe-west1-b  203.0.113.7  10.0.0.2  2d2h    1h30m     ok
instance/db     TERMINATED  -         -               -            -         -       -         differs

2 nodes: 1 differs, 1 ok
`, statusOn(nil))

	for width, row := range map[int]string{
		80: "instance/web-1  RUNNING     e2-small  203.0.113.7  1h30m     ok",
		30: "inst…eb-1  RUNNING     ok",
	} {
		text := statusOn(func() (int, int) { return width, 24 })
		require.Contains(t, ansi.Strip(text), row)
		require.Contains(t, text, ansi.SetHyperlink("https://x/web"))
		require.NotContains(t, text, "title")
		for line := range strings.Lines(text) {
			require.LessOrEqual(t, ansi.StringWidth(line), width, line)
		}
	}

	db.ID = engine.ID("iam-binding/" + strings.Repeat("x", 200))
	require.Contains(t, statusOn(func() (int, int) { return 80, 24 }), "203.0.113.7", "one long id costs no address")
}
