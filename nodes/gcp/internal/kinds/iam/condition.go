package iam

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

var conditionParts = []string{"title", "expression", "description"}

// condition is spelled as gcloud's flag takes it. IAM compares all its parts as text.
var condition = kind.Type{
	Name: strings.Join(conditionParts, ", "), Form: nodes.FormSubKeys,
	Parse: func(_ kind.Declared, v nodes.Value) (kind.Value, error) {
		parts, err := parseCondition(v)
		return kind.One(kind.JoinDict(parts)), err
	},
	Read: func(found gjson.Result) (kind.Value, error) {
		items, err := kind.ReadEach(found, func(when gjson.Result) (string, error) {
			parts := map[string]string{}
			for _, name := range conditionParts {
				if text := when.Get(name).Str; text != "" {
					parts[name] = text
				}
			}
			return kind.JoinDict(parts), nil
		})
		return kind.Set(items...), err
	},
	Write: func(_ kind.Declared, v kind.Value) nodes.Value {
		written := nodes.Keys{}
		for _, item := range kind.SplitList(v.Items[0]) {
			name, text, _ := strings.Cut(item, "=")
			written[name] = nodes.Text(text)
		}
		return nodes.Map(written)
	},
}

func parseCondition(v nodes.Value) (map[string]string, error) {
	entries, err := kind.EntriesOf(v)
	if err != nil {
		return nil, errors.New("write a map of title, expression and, if you like, description")
	}
	parts := map[string]string{}
	for _, typed := range decl.Names(entries) {
		name, err := decl.Choice(typed, conditionParts)
		if err != nil {
			return nil, err
		}
		text, err := decl.Text(entries[typed])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if text != "" {
			parts[name] = text
		}
	}
	if parts["title"] == "" || parts["expression"] == "" {
		return nil, errors.New("it needs both a title and an expression")
	}
	return parts, nil
}
