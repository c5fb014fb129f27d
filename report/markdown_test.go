package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func TestMarkdownSetsForeignTextAsCode(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.Markdown(&out, check, []engine.Result{
		ok("network/shop"), missing("web"), judged("command/a`b", engine.Refused, "```\n@everyone <img>"),
	}))
	require.Equal(t, strings.ReplaceAll(`### salmon check: stack ´shop´

3 nodes: 1 refused, 1 missing, 1 ok

**refused** ´´ command/a´b ´´

´´´´text
´´´
@everyone <img>
´´´´

**missing** ´instance/web´

<details><summary>Steps</summary>

´´´sh
gcloud compute instances create web
´´´

</details>
`, "´", "`"), out.String())
}

func TestMarkdownFitsAComment(t *testing.T) {
	var out strings.Builder
	require.NoError(t,
		report.Markdown(&out, check,
			copies(5000, func(name string) engine.Result { return missing(name, "--tags=x"+name) })))
	require.Less(t, out.Len(), 65_536)
	require.Regexp(t, `Left out for length: \d+ nodes.\n$`, out.String())
}
