package gcp_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

var (
	helpStyle  = regexp.MustCompile("\x1b\\[[0-9;]*m")
	helpFlag   = regexp.MustCompile(`^--(\[no-\])?([a-z][-a-z0-9]*)`)
	helpChoice = regexp.MustCompile(`(At\s+most|Exactly)\s+one\s+of\s+these\s+(can|must)\s+be\s+specified`)
)

// A helpItem is a flag or a group in gcloud's help, which indents a group's members by two more.
type helpItem struct {
	flag     string
	isChoice bool
	members  []*helpItem
}

func parseHelp(text string) *helpItem {
	const topIndent = 5
	root := &helpItem{}
	groups := map[int]*helpItem{topIndent - 2: root}
	_, text, _ = strings.Cut(helpStyle.ReplaceAllString(text, ""), "\nDESCRIPTION\n")
	text, _, _ = strings.Cut(text, "\nGCLOUD WIDE FLAGS")
	for paragraph := range strings.SplitSeq(regexp.MustCompile(`(?m)^[A-Z ]+$`).ReplaceAllString(text, "\n"), "\n\n") {
		paragraph = strings.TrimLeft(paragraph, "\n")
		words := strings.TrimLeft(paragraph, " ")
		indent := len(paragraph) - len(words)
		group := groups[indent-2]
		if group == nil {
			continue
		}
		maps.DeleteFunc(groups, func(at int, _ *helpItem) bool { return at >= indent })
		item := &helpItem{isChoice: helpChoice.MatchString(words)}
		if found := helpFlag.FindStringSubmatch(words); found != nil {
			item.flag = found[2]
		} else {
			groups[indent] = item
		}
		group.members = append(group.members, item)
	}
	return root
}

func (item *helpItem) flags() []string {
	flags := strings.Fields(item.flag)
	for _, member := range item.members {
		flags = append(flags, member.flags()...)
	}
	return flags
}

func (item *helpItem) choices() (lines []string) {
	var alternatives []string
	for _, member := range item.members {
		if flags := member.flags(); len(flags) > 0 {
			alternatives = append(alternatives, strings.Join(flags, " "))
		}
		lines = append(lines, member.choices()...)
	}
	if item.isChoice && item.flag == "" && len(alternatives) > 1 {
		lines = append(lines, strings.Join(alternatives, " | "))
	}
	return lines
}

func TestCaptureFlags(t *testing.T) {
	w := kindtest.NewCapture(t)
	var text strings.Builder
	for _, k := range gcp.Kinds() {
		steps := kindtest.Replies{}.OrEmpty().Plan(t, k.Example, engine.Snapshot{}).Steps
		require.NotEmpty(t, steps, k.Name)
		help := parseHelp(w.Gcloud(append(steps[0].Command[1:], "--help")...))
		for _, line := range append([]string{strings.Join(help.flags(), " ")}, help.choices()...) {
			fmt.Fprintf(&text, "%s: %s\n", k.Name, line)
		}
	}
	require.NoError(t, os.WriteFile("flags.txt", []byte(text.String()), 0o644))
}

func TestFlagsThatAreNoKeys(t *testing.T) {
	const vm = "  - {kind: instance, name: vm, machine-type: e2-small, "
	for recipe, says := range map[string]string{
		vm + "threads_per_core: 1}": "salmon does not compare: " +
			"to pass it at creation, write extra-args: [--threads-per-core=1]",
		vm + "enable-display-device: true}": "extra-args: " +
			"[--enable-display-device]",
		vm + "no-shielded-vtpm: true}": "extra-args: " +
			"[--no-shielded-vtpm]",
		vm + "no-public-ptr: false}": "extra-args: " +
			"[--public-ptr]",
		"  - {kind: forwarding-rule, name: a, address-region: us-east1}": "write the path under " +
			"address",
		"  - {kind: forwarding-rule, name: a, target-tcp-proxy: a}":                        "a command node",
		"  - {kind: health-check, name: a, protocol: tcp, global: true, region: us-east1}": "remove global",
		vm + "custom-cpu: 2}": "would change what " +
			"salmon sets",
		vm + "max-cpu-platform: x}": "salmon explain instance",
		vm + "image: a, extra-args: --source-snapshot=b}": "gcloud refuses --source-snapshot beside " +
			"--image",
		vm + "subnet: a, extra-args: --network-interface=network=b}": "gcloud refuses --network-interface " +
			"beside --subnet",
		vm + "hostname: a.example.com, extra-args: --hostname=b.example}": "has a key of its own",
	} {
		_, err := kindtest.TryLoad(recipe)
		assert.ErrorContains(t, err, says, recipe)
	}
}

// These keys came after their kinds. Recipes from before have the flags in extra-args.
func TestReleasedRecipesKeepTheirExtraArgs(t *testing.T) {
	released, err := os.ReadFile(filepath.Join("testdata", "keys-of-format-1.txt"))
	require.NoError(t, err)
	flags, err := os.ReadFile("flags.txt")
	require.NoError(t, err)
	for _, k := range gcp.Kinds() {
		line := regexp.MustCompile(`(?m)^` + k.Name + `:.*`).Find(released)
		if line == nil {
			continue
		}
		old := strings.Fields(string(line))
		for _, key := range k.Keys {
			isFlag := regexp.MustCompile(`(?m)^` + k.Name + `:.* ` + key.Name + `( |$)`).Match(flags)
			if isFlag && !slices.Contains(old, key.Name) && !strings.Contains(k.Example, " "+key.Name+":") {
				_, err := kindtest.TryLoad(k.Example + "  extra-args: --" + key.Name + "\n")
				assert.NotContains(t, fmt.Sprint(err), "has a key of its own", "%s.%s", k.Name, key.Name)
			}
		}
	}
}

func TestUsualFlagsMayBeSaidWhereTheyAreTheDefault(t *testing.T) {
	kindtest.Load(t, "  - {kind: subnet, name: a, network: a, range: 10.0.0.0/23, "+
		"purpose: REGIONAL_MANAGED_PROXY, role: ACTIVE}")
	plan := kindtest.Replies{}.OrEmpty().
		Plan(t, "  - {kind: health-check, name: a, protocol: tcp, global: true}", engine.Snapshot{})
	kindtest.RequirePlan(t, plan, engine.Missing, "absent", "create", "--global")
}
