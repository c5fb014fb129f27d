package driver

import (
	"cmp"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
	"salmon/redact"
)

// The mark of a new resource holds a hash of each of its extra-args, since GCP does not say what they came to.
// Its first half is of the flag's name alone, so that a flag which has become a key is known.
// These hashes are on users' resources, and can never change.
const (
	halfArgHash = 3
	mostArgs    = 63 / (2 * halfArgHash)
	anyValue    = "000" // no hash has a zero
)

// extraArgs stands in a change for the common key.
var extraArgs = &kind.Field{Key: "extra-args", Type: kind.SetOf(kind.FreeText), Change: kind.Fixed}

// plainFlagName is the same for every spelling of a flag, and for its no- form.
func plainFlagName(arg string) string { return decl.Fold(strings.TrimPrefix(nameOfFlag(arg), "no-")) }

func flagNamesOf(f *kind.Field) (names []string) {
	for _, name := range append(f.AliasNames(), f.Key, cmp.Or(f.Flag, f.Key)) {
		names = append(names, plainFlagName(name))
	}
	return names
}

// hashOfArg leaves out the value of a flag if it is a secret.
func hashOfArg(arg string, secret bool) string {
	name := shortHash(halfArgHash, plainFlagName(arg))
	if secret {
		return name + anyValue
	}
	_, value, _ := strings.Cut(arg, "=")
	return name + shortHash(halfArgHash, decl.Fold(nameOfFlag(arg)), value)
}

func (n *node) holdsSecret(arg string) bool {
	return n.secrecy.isTakenBy(extraArgs.Key) && slices.ContainsFunc(n.secrecy.taken[extraArgs.Key],
		func(secret redact.Secret) bool { return strings.Contains(arg, secret.Value) })
}

// hashesOfArgs is the same in any order. The flags for which there is no more room share the last hash.
func hashesOfArgs(args []string, isSecret func(string) bool) (hashes []string) {
	for _, arg := range args {
		hashes = append(hashes, hashOfArg(arg, isSecret(arg)))
	}
	if slices.Sort(hashes); len(hashes) > mostArgs {
		return append(hashes[:mostArgs-1], shortHash(2*halfArgHash, hashes[mostArgs-1:]...))
	}
	return hashes
}

func (s *situation) comparesArgs() bool {
	return s.InRecipe() && !s.leftover && !s.partial && !s.lacksSecrets && !s.Ignores(extraArgs.Key)
}

func (s *situation) recordsArgs() bool { return s.kind.Owner.Mark != nil && s.Claim().Made != "" }

// argsChange returns the edit of extra-args since the resource was made, if there is one. It shows no value.
func (s *situation) argsChange() kind.Changes {
	if !s.comparesArgs() || !s.recordsArgs() || s.Claim().Owner != s.stack.name {
		return nil
	}
	recorded := kind.Value{Items: splitHashes(s.Claim().Args, 2*halfArgHash)}
	// A variable may be a secret in one run, and be given by --var in the next.
	declared := kind.Value{Items: hashesOfArgs(s.extraArgs, func(arg string) bool {
		return slices.Contains(recorded.Items, hashOfArg(arg, true)) ||
			s.holdsSecret(arg) && !slices.Contains(recorded.Items, hashOfArg(arg, false))
	})}
	removed := slices.DeleteFunc(recorded.Minus(declared), s.hasKeyFor)
	if len(removed)+len(declared.Minus(recorded)) == 0 {
		return nil
	}
	c := kind.Change{Field: extraArgs}
	if len(recorded.Items) > 0 {
		c.Live = kind.One("(those at its creation)")
	}
	for _, arg := range s.extraArgs {
		c.Declared.Items = append(c.Declared.Items, "--"+nameOfFlag(arg))
	}
	return kind.Changes{c}
}

// hasKeyFor reports whether a flag that has left extra-args is declared as a key.
func (s *situation) hasKeyFor(hash string) bool {
	return slices.ContainsFunc(s.kind.Fields, func(f kind.Field) bool {
		return (s.Has(f.Key) || s.Ignores(f.Key)) && slices.ContainsFunc(flagNamesOf(&f), func(name string) bool {
			return strings.HasPrefix(hash, shortHash(halfArgHash, name))
		})
	})
}

func (s *situation) argsNotCompared() kind.Objection {
	why := "its extra-args are not compared, since nothing records those that it was made with"
	switch {
	case len(s.extraArgs) == 0 || !s.comparesArgs() || !s.mayChange():
		return kind.Objection{}
	case strings.Contains(s.Claim().Args, anyValue):
		why = "a value in its extra-args is not compared, since it was a secret and so is not recorded"
	case s.recordsArgs():
		return kind.Objection{}
	}
	return kind.Objection{Reason: "not-compared", Message: why + ": to accept that, add ignore: [extra-args]"}
}
