package discovery

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Schema describes a JSON value.
type Schema struct {
	// Name is set for a message, such as Topic.
	Name string `json:"$ref,omitempty"`
	// Type is object, array, string, integer, number, boolean or any.
	Type string `json:"type,omitempty"`
	// Format refines the type: int64, byte, google-duration, google-datetime and so on.
	Format string `json:"format,omitempty"`
	// Enum lists a string's values in the order of the API's proto file.
	Enum []string `json:"enum,omitempty"`
	// ReadOnly marks a field that only the server sets.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Fields belong to a message, Items to a list and Values to a map.
	Fields map[string]*Schema `json:"properties,omitempty"`
	Items  *Schema            `json:"items,omitempty"`
	Values *Schema            `json:"additionalProperties,omitempty"`
}

// IsList reports whether the value is a list of Items.
func (s *Schema) IsList() bool { return s.Items != nil }

// IsMap reports whether the value is a map from any string to Values.
func (s *Schema) IsMap() bool { return s.Values != nil }

// Member returns the schema of a message's field or of a map's value, or nil.
func (s *Schema) Member(name string) *Schema {
	if s.Type == "any" {
		return s
	}
	return cmp.Or(s.Fields[name], s.Values)
}

// At follows a path such as retryConfig.maxAttempts. A map takes any key. A list takes an index, # or nothing,
// so disks.0.type, disks.#.type and disks.type are the same.
func (s *Schema) At(path string) (*Schema, error) {
	at := s
	for step := range strings.SplitSeq(path, ".") {
		if at.IsList() {
			at = at.Items
			if _, err := strconv.Atoi(step); err == nil || step == "#" {
				continue
			}
		}
		if at = at.Member(step); at == nil {
			return nil, fmt.Errorf("%s has no field %s: %q is unknown", cmp.Or(s.Name, "the schema"), path, step)
		}
	}
	return at, nil
}

// Walk visits a schema and those written inside it. It does not enter the messages that they name.
func (s *Schema) Walk(visit func(*Schema)) {
	if s == nil {
		return
	}
	if visit(s); s.Name != "" {
		return
	}
	for _, field := range s.Fields {
		field.Walk(visit)
	}
	s.Items.Walk(visit)
	s.Values.Walk(visit)
}
