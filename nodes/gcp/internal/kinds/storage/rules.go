package storage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

const noRules = "[]"

type lifecycleRule struct {
	Action struct {
		Type         string `json:"type"`
		StorageClass string `json:"storageClass,omitempty"`
	} `json:"action"`
	Condition struct {
		Age                     *int     `json:"age,omitempty"`
		CreatedBefore           string   `json:"createdBefore,omitempty"`
		CustomTimeBefore        string   `json:"customTimeBefore,omitempty"`
		DaysSinceCustomTime     *int     `json:"daysSinceCustomTime,omitempty"`
		DaysSinceNoncurrentTime *int     `json:"daysSinceNoncurrentTime,omitempty"`
		IsLive                  *bool    `json:"isLive,omitempty"`
		MatchesPrefix           []string `json:"matchesPrefix,omitempty"`
		MatchesStorageClass     []string `json:"matchesStorageClass,omitempty"`
		MatchesSuffix           []string `json:"matchesSuffix,omitempty"`
		NoncurrentTimeBefore    string   `json:"noncurrentTimeBefore,omitempty"`
		NumNewerVersions        *int     `json:"numNewerVersions,omitempty"`
	} `json:"condition"`
}

type corsRule struct {
	Origin         []string `json:"origin,omitempty"`
	Method         []string `json:"method,omitempty"`
	ResponseHeader []string `json:"responseHeader,omitempty"`
	MaxAgeSeconds  *int     `json:"maxAgeSeconds,omitempty"`
}

var (
	lifecycleRules = rulesOf[lifecycleRule](false, "lifecycle", "rule")
	corsRules      = rulesOf[corsRule](true, "cors") // The first rule that fits a request answers it.
)

// rulesOf is the type of a list of rules, which a file may wrap in some keys. It is spelled as compact JSON.
// A field that salmon does not know is an error, since a rule that lost a condition would delete more.
func rulesOf[Rule any](ordered bool, wrappers ...string) kind.Type {
	read := func(list gjson.Result) (kind.Value, error) {
		for _, key := range wrappers {
			if list.IsObject() && list.Get(key).Exists() {
				list = list.Get(key)
			}
		}
		if list.Raw == "{}" {
			return kind.One(noRules), nil
		}
		rules, err := kind.ReadEach(list, respell[Rule])
		if !ordered {
			slices.Sort(rules)
		}
		return kind.One("[" + strings.Join(rules, ",") + "]"), err
	}
	return kind.Type{
		Name: "path, or list of rules", Form: nodes.FormSubKeys, ReadWhole: read,
		ParseWhole: func(_ kind.Declared, v nodes.Value) (kind.Value, error) {
			if v.Shape == nodes.Scalar {
				return kind.Value{}, nil // It is a path, on a node that is too broken to have its files read.
			}
			return read(gjson.Parse(asJSON("", v)))
		},
		WriteWhole: func(_ kind.Declared, v kind.Value) nodes.Value { return asWritten(gjson.Parse(v.Text())) },
	}
}

func respell[Rule any](found gjson.Result) (string, error) {
	var rule Rule
	decoder := json.NewDecoder(strings.NewReader(found.Raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&rule); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return "", fmt.Errorf("a rule%s cannot be a %s", strings.TrimSuffix("'s "+wrong.Field, "'s "), wrong.Value)
		}
		return "", fmt.Errorf("a rule has an %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(rule)
	return strings.TrimSpace(text.String()), err
}

// notText matches the fields that are numbers or switches, which a recipe has as text like all else.
var notText = regexp.MustCompile(`(?i)^(age|days.*|num.*|maxAge.*|isLive)$`)

func asJSON(field string, v nodes.Value) string {
	var parts []string
	switch v.Shape {
	case nodes.Mapped:
		for _, key := range decl.Names(v.Keys) {
			parts = append(parts, string(gjson.AppendJSONString(nil, key))+":"+asJSON(key, v.Keys[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case nodes.Listed:
		for _, item := range v.Items {
			parts = append(parts, asJSON("", item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	if notText.MatchString(field) && v.String() != "null" && gjson.Valid(v.String()) {
		return v.String()
	}
	return string(gjson.AppendJSONString(nil, v.String()))
}

func asWritten(found gjson.Result) nodes.Value {
	if found.Type != gjson.JSON {
		return nodes.Text(found.String())
	}
	list, keys := nodes.List(), nodes.Keys{}
	for key, member := range found.ForEach {
		keys[key.Str] = asWritten(member)
		list.Items = append(list.Items, keys[key.Str])
	}
	if found.IsArray() {
		return list
	}
	return nodes.Map(keys)
}

// readRulesFile puts the rules of a JSON or YAML file in the place of its path.
func readRulesFile(d kind.Draft, key string) {
	v, declared := d.Written()[key]
	if !declared || v.Shape != nodes.Scalar {
		return
	}
	delete(d.Written(), key)
	text, err := d.ReadFile(v.String())
	var document yaml.Node
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &document)
	}
	if err == nil && (len(document.Content) == 0 || document.Content[0].Kind == yaml.ScalarNode) {
		err = errors.New("the file holds no list of rules: write [] for none")
	}
	if d.Report().Check(key, v, err) {
		rules := fromYAML(document.Content[0])
		rules.Pos, rules.KeyPos = v.Pos, v.KeyPos
		d.Written()[key] = rules
	}
}

func fromYAML(n *yaml.Node) nodes.Value {
	list, keys := nodes.List(), nodes.Keys{}
	for i, inner := range n.Content {
		if list.Items = append(list.Items, fromYAML(inner)); i%2 == 1 {
			keys[n.Content[i-1].Value] = list.Items[i]
		}
	}
	switch n.Kind {
	case yaml.MappingNode:
		return nodes.Map(keys)
	case yaml.SequenceNode:
		return list
	}
	return nodes.Text(n.Value)
}
