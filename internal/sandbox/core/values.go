package core

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// FirstError gives the first check that failed: an API reports one error at a time.
func FirstError(checks ...error) error {
	for _, err := range checks {
		if err != nil {
			return err
		}
	}
	return nil
}

// OrDefault gives the value that was sent, or the default if none was.
func OrDefault[T any](sent *T, fallback T) *T {
	if sent == nil {
		return &fallback
	}
	return sent
}

func WithMember[T comparable](set []T, member T) []T {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}

func Merged(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

func HexDigest(value any, digits int) string {
	sum := sha256.Sum256(Encode(value))
	return hex.EncodeToString(sum[:])[:digits]
}

// NewHex gives the random-looking part of a name or an id.
func (s *Server) NewHex(digits int) string { return HexDigest(s.NewID(), digits) }
