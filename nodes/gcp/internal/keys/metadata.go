package keys

import (
	"errors"
	"fmt"
	"maps"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

const maxMetadataValue = 256 << 10

var checkMetadataKey = kind.CheckBy("metadata key", `[a-zA-Z0-9_][-_a-zA-Z0-9]{0,127}`,
	"use at most 128 letters, digits, hyphens and underscores")

// Metadata is a map of secrets, as a JSON object.
var Metadata = kind.SecretMap(checkMetadataKey, func(text string) error {
	if len(text) > maxMetadataValue {
		return fmt.Errorf("it has %d bytes, and GCP takes %d: keep the data in a bucket, and its address here",
			len(text), maxMetadataValue)
	}
	return kind.CheckUTF8(text)
})

// MetadataItems is Metadata as Compute has it, in a list.
var MetadataItems = func() kind.Type {
	t := Metadata
	t.Read = kind.PairsIn("key", "value")
	return t
}()

// MetadataFromFile is only for the reference: ReadMetadataFiles folds it into metadata.
var MetadataFromFile = kind.Field{
	Key: "metadata-from-file", Type: kind.MapOf("path", checkMetadataKey, Path.ParseText), Change: kind.Live,
	Doc: "Metadata whose values are the contents of files, byte for byte. Paths are relative to the recipe.",
}

// ReadMetadataFiles is the Prepare of a kind with MetadataFromFile.
func ReadMetadataFiles(d kind.Draft) {
	keys, r := d.Written(), d.Report()
	files, declared := keys[MetadataFromFile.Key]
	if !declared {
		return
	}
	delete(keys, MetadataFromFile.Key)
	paths, err := kind.EntriesOf(files)
	if !r.Check(MetadataFromFile.Key, files, err) {
		return
	}
	all := nodes.Value{Shape: nodes.Mapped, Keys: nodes.Keys{}, Pos: files.Pos, KeyPos: files.KeyPos}
	if inline, ok := keys["metadata"]; ok {
		entries, err := kind.EntriesOf(inline)
		r.Check("metadata", inline, err)
		maps.Copy(all.Keys, entries)
	}
	for _, key := range decl.Names(paths) {
		entry := paths[key]
		text, err := decl.Text(entry)
		if err == nil {
			text, err = d.ReadFile(text)
		}
		if _, twice := all.Keys[key]; twice {
			err = errors.New("it is under metadata too: keep one")
		}
		if r.Check(MetadataFromFile.Key+": "+key, files, decl.At(entry, err)) {
			entry.Parts = nodes.Text(text).Parts
			all.Keys[key] = entry
		}
	}
	keys["metadata"] = all
}

// Path is the type of a key that a kind's Prepare reads.
var Path = kind.Scalar("path", func(text string) (string, error) { return text, nil })
