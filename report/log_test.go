package report_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func repeated(r engine.Result) engine.Result {
	r.Repeat = true
	return r
}

func TestLogTellsOnlyNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := report.NewLog(&out, report.Options{Command: "serve", Stack: "shop", Nodes: 3})
		require.Equal(t, "salmon serve: stack shop, 3 nodes\n", out.String())
		// after gives what the events print, without the times.
		after := func(events ...engine.Event) string {
			out.Reset()
			stamp := time.Now().Format(time.DateTime) + "  "
			for _, event := range events {
				log.Observe(event)
			}
			time.Sleep(time.Second)
			synctest.Wait()
			return strings.NewReplacer(stamp, "", strings.Repeat(" ", len(stamp)), "").Replace(out.String())
		}
		network := ended(ok("network/shop"), engine.Unchanged)
		unread := ended(judged("network/shop", engine.Unknown, "permission denied"), engine.Failed)

		require.Equal(t, "created   instance/web-{1..2}\nok        every node is as declared\n",
			after(network, fixed(missing("web-2")), fixed(missing("web-1")), engine.PassEvent{Good: true}))
		require.Empty(t, after(engine.ReadEvent{Done: true}, repeated(network), engine.PassEvent{Good: true}))

		unread.RetryAt = time.Now().Add(5 * time.Second)
		require.Equal(t, "unknown   network/shop\n          permission denied\n          next try in 5s\n",
			after(unread),
			"a result must not wait for the end of a slow pass")
		require.Empty(t, after(repeated(unread), engine.PassEvent{}))
		require.Equal(t, "ok        network/shop\nok        every node is as declared\n",
			after(network, engine.PassEvent{Good: true}))

		require.Equal(t, `reloaded  the new recipe is in force
left      instance/web-2
          no longer in the recipe, and left running; salmon prune deletes it
`, after(engine.ReloadEvent{Left: []engine.ID{"instance/web-2"}}))
	})
}
