package sandboxtest

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

// madeUp matches what the sandbox, gcloud or a test makes up anew in each run.
var madeUp = regexp.MustCompile(`operation-[\w-]+|requestId=[\w-]+|` +
	`([Ff]ingerprint|etag|creationTimestamp|terminationTime|"id)": ?"[^"]*"`)

// Transcript gives requests with their bodies, in a form that is equal for equal runs. So it has no order,
// and no count of reads, which depend on timing.
func (s *Sandbox) Transcript(requests []sandbox.Request) string {
	times := map[string]int{}
	for _, r := range requests {
		line := fmt.Sprintf("%s?%s %s", r, r.Query, strings.Join(strings.Fields(r.Body), " "))
		line = madeUp.ReplaceAllString(strings.ReplaceAll(line, s.URL(), ""), "…")
		if times[line] == 0 || r.Write {
			times[line]++
		}
	}
	var text strings.Builder
	for _, line := range slices.Sorted(maps.Keys(times)) {
		fmt.Fprintln(&text, times[line], line)
	}
	return text.String()
}

// ClearRequests is Server.ClearRequests, but keeps them for the saved transcript.
func (s *Sandbox) ClearRequests() {
	s.cleared = append(s.cleared, s.Requests()...)
	s.Server.ClearRequests()
}

// saveTranscript is for make test-starts.
func (s *Sandbox) saveTranscript() {
	if dir := os.Getenv("SALMON_TRANSCRIPTS"); dir != "" {
		text := s.Transcript(append(s.cleared, s.Requests()...))
		require.NoError(s.t, os.WriteFile(filepath.Join(dir, url.PathEscape(s.t.Name())), []byte(text), 0o600))
	}
}
