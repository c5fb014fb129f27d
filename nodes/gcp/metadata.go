package gcp

import (
	"errors"
	"fmt"
	"maps"

	"salmon/internal/decl"
	"salmon/nodes"
)

const longestMetadataValue = 256 << 10

var checkMetadataKey = checkBy("metadata key", `[a-zA-Z0-9_][-_a-zA-Z0-9]{0,127}`, "use at most 128 letters, digits, hyphens and underscores")

// metadata is a map of secrets, as a JSON object.
var metadata = func() valueType {
	t := mapOf(checkMetadataKey, scalar("text", func(text string) (string, error) {
		if len(text) > longestMetadataValue {
			return "", fmt.Errorf("it has %d bytes, and GCP takes %d: keep the data in a bucket, and its address here", len(text), longestMetadataValue)
		}
		return text, checkUTF8(text)
	}))
	t.secret = true
	return t
}()

// metadataFromFile is only for the reference: readMetadataFiles folds it into metadata.
var metadataFromFile = field{
	key: "metadata-from-file", value: mapOf(checkMetadataKey, valueType{name: "path"}), change: live,
	doc: "Metadata whose values are the contents of files, byte for byte. Paths are relative to the recipe.",
}

// readMetadataFiles is the prepare of a kind with metadataFromFile.
func readMetadataFiles(n *node, keys nodes.Keys, r *decl.Report) {
	files, declared := keys[metadataFromFile.key]
	if !declared {
		return
	}
	delete(keys, metadataFromFile.key)
	paths, err := entriesOf(files)
	if !r.Check(metadataFromFile.key, files, err) {
		return
	}
	all := nodes.Value{Shape: nodes.Mapped, Keys: nodes.Keys{}, Pos: files.Pos, KeyPos: files.KeyPos}
	if inline, ok := keys["metadata"]; ok {
		entries, err := entriesOf(inline)
		r.Check("metadata", inline, err)
		maps.Copy(all.Keys, entries)
	}
	for _, key := range decl.Names(paths) {
		entry := paths[key]
		text, err := decl.Text(entry)
		if err == nil {
			text, err = n.stack.file(text)
		}
		if _, twice := all.Keys[key]; twice {
			err = errors.New("it is under metadata too: keep one")
		}
		if r.Check(metadataFromFile.key+": "+key, files, decl.At(entry, err)) {
			entry.Parts = nodes.Text(text).Parts
			all.Keys[key] = entry
		}
	}
	keys["metadata"] = all
}
