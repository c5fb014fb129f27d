package driver

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// The mark of a new resource holds a short hash of each fixed key that was declared for it. GCP may give a value
// back in a spelling that salmon does not know, and a replacement would then be repeated by every up.
// These hashes are on users' resources, and can never change.
const (
	hashLength = 4
	mostHashes = 63 / hashLength // as many as a label holds
)

var hashLetters = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

func shortHash(length int, words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hashLetters.EncodeToString(sum[:])[:length]
}

func splitHashes(mark string, length int) (hashes []string) {
	for hash := range slices.Chunk([]byte(mark), length) {
		hashes = append(hashes, string(hash))
	}
	return hashes
}

// hashesOfKeys returns the hash of each key that the mark records, and all of them in order.
// The keys for which there is no more room share the last one.
func (n *node) hashesOfKeys() (byKey map[string]string, all []string) {
	var keys []string
	for _, f := range n.kind.Fields {
		v, declared := n.values[f.Key]
		secret := f.Type.Secret || n.secrecy.isTakenBy(f.Key) // A hash of it would confirm a guess.
		if declared && f.Change == kind.Fixed && !secret && f.Key != n.kind.Parent && !n.Waits(f.Key) {
			keys = append(keys, f.Key)
			all = append(all, shortHash(hashLength, slices.Concat([]string{f.Key, kind.JoinPairs(v.Pairs)}, v.Items)...))
		}
	}
	if last := mostHashes - 1; len(all) > mostHashes {
		all = append(all[:last], shortHash(hashLength, all[last:]...))
	}
	byKey = map[string]string{}
	for i, key := range keys {
		byKey[key] = all[min(i, len(all)-1)]
	}
	return byKey, all
}

// OwnClaim of a resource that is yet to be made also says what it is made from.
func (s *situation) OwnClaim() kind.Claim {
	claim := s.node.OwnClaim()
	if s.Exists() {
		return claim
	}
	claim.Made, claim.Args = kind.None, strings.Join(hashesOfArgs(s.extraArgs, s.holdsSecret), "")
	if _, hashes := s.hashesOfKeys(); len(hashes) > 0 && !isVersioned(s.kind) {
		claim.Made = strings.Join(hashes, "")
	}
	return claim
}

// madeFromThis objects to replacing a resource for keys that were declared just so when it was made.
func (s *situation) madeFromThis(cause kind.Changes) kind.Objection {
	if s.kind.Owner.Mark == nil {
		return kind.Objection{}
	}
	hashes := splitHashes(s.Claim().Made, hashLength)
	declared, _ := s.hashesOfKeys()
	isReal := func(c kind.Change) bool {
		return !slices.Contains(hashes, declared[c.Field.Key]) ||
			c.Field.Dangling != "" && c.Live.Text() == c.Field.Dangling
	}
	if slices.ContainsFunc(cause, isReal) {
		return kind.Objection{}
	}
	return kind.Objection{Reason: "made-as-declared", Message: fmt.Sprintf(
		"it was made from this very declaration, so a replacement might end the same: "+
			"declare the live value or, to delete it and what needs it, run salmon down %s", s.meta.ID)}
}
