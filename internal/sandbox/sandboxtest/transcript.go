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

// madeUp matches what differs between two equal runs.
var madeUp = regexp.MustCompile(strings.Join([]string{
	// Moments read from a clock. Those that a recipe declares have no fraction.
	`\d{4}-\d\d-\d\dT[\d:]{8}\.\d+`,
	// What the sandbox hands out by order of arrival.
	`operations/[\w-]+`,
	`\b\d{15,}\b`,
	`([Ff]ingerprint|etag|terminationTime|"uid|"resourceVersion|"ipAddress)": ?"[^"]*"`,
	`\b(203\.0\.113|10\.240\.0)\.\d+`,
	`ns-cloud-[a-e]`,
	// What gcloud draws at random.
	`requestId=[\w-]+`,
	`nonce": ?"\w+"`,
}, "|"))

// suffixed matches names with a random suffix, by the field that they are in: an autoscaler,
// and in Cloud Run a revision and a secret's volume.
var suffixed = []*regexp.Regexp{
	regexp.MustCompile(`/autoscalers/(([\w-]+)-\w{4}) `),
	regexp.MustCompile(`RevisionName":"(([\w-]+-\d{5})-\w{3})"`),
	regexp.MustCompile(`"name":"(([\w-]+?)(?:-[a-z]{3}){2,3})","secret":`),
}

// Transcript gives requests with their bodies, in a form that is equal for equal runs. So it has no order,
// and no count of reads, which depend on timing.
func (s *Sandbox) Transcript(requests []sandbox.Request) string {
	hidden := []string{s.URL(), ""}
	for _, r := range requests {
		for _, pattern := range suffixed {
			for _, name := range pattern.FindAllStringSubmatch(r.Path+" "+r.Body, -1) {
				hidden = append(hidden, name[1], name[2]+"-…")
			}
		}
	}
	hide := strings.NewReplacer(hidden...)
	times := map[string]int{}
	for _, r := range requests {
		line := fmt.Sprintf("%s?%s %s", r, withSortedMask(r.Query), strings.Join(strings.Fields(r.Body), " "))
		line = madeUp.ReplaceAllString(hide.Replace(line), "…")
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

var updateMask = regexp.MustCompile(`updateMask=[^&]*`)

// withSortedMask is for the commands that keep the fields of an update in a Python set, whose order is random.
func withSortedMask(query string) string {
	return updateMask.ReplaceAllStringFunc(query, func(parameter string) string {
		name, fields, _ := strings.Cut(parameter, "=")
		return name + "=" + strings.Join(slices.Sorted(strings.SplitSeq(fields, "%2C")), ",")
	})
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
