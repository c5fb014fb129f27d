package driver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
)

// salmonsFlags would change which resource is made, as whom, or how salmon learns the result.
var salmonsFlags = []string{
	"project", "region", "zone", "location", "global", "account", "configuration", "impersonate-service-account",
	"access-token-file",
	"format", "flatten", "flags-file", "async", "quiet", "verbosity", "user-output-enabled", "log-http", "help",
}

var flagPattern = regexp.MustCompile(`^--[a-zA-Z][-_a-zA-Z0-9]*$`)

// parseExtraArgs returns each flag as one word. A value is always joined to its flag,
// since gcloud could take a word of its own as the name of one more resource.
func parseExtraArgs(n *node, v nodes.Value) ([]string, error) {
	words, err := decl.Words(v)
	if err != nil {
		return nil, err
	}
	var args []string
	for _, word := range words {
		text, err := decl.Text(word)
		if err != nil {
			return nil, decl.At(word, err)
		}
		flag, _, _ := strings.Cut(text, "=")
		switch last := len(args) - 1; {
		case flagPattern.MatchString(flag):
			if err := checkExtraFlag(n, flag); err != nil {
				return nil, decl.At(word, err)
			}
			args = append(args, text)
		case last >= 0 && !strings.Contains(args[last], "=") && !strings.HasPrefix(text, "-"):
			args[last] += "=" + text
		default:
			return nil, decl.At(word, fmt.Errorf("%q is no flag: write each as --flag or --flag=value", flag))
		}
	}
	return args, nil
}

func checkExtraFlag(n *node, flag string) error {
	k := n.kind
	is := func(name string) bool {
		return decl.Fold(flag) == decl.Fold(name) || decl.Fold(flag) == "no"+decl.Fold(name)
	}
	for _, f := range k.Fields {
		if f.Added && !n.Has(f.Key) {
			continue
		}
		if is(f.Key) || is(cmp.Or(f.Flag, f.Key)) || slices.ContainsFunc(f.AliasNames(), is) {
			return fmt.Errorf("%s has a key of its own: write %s: instead", flag, f.Key)
		}
	}
	if slices.ContainsFunc(salmonsFlags, is) || slices.ContainsFunc(k.Reserved, is) {
		return fmt.Errorf("%s would change what salmon sets or relies on: remove it, and see salmon explain %s", flag,
			k.Name)
	}
	return nil
}
