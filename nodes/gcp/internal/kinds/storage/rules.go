package storage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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
	lifecycleRules = rulesOf[lifecycleRule](false, checkLifecycleRule, "lifecycle", "rule")
	corsRules      = rulesOf[corsRule](true, nil, "cors") // The first rule that fits a request answers it.
)

// rulesOf is the type of a list of rules, which a file may wrap in some keys. It is spelled as compact JSON.
// A field that salmon does not know is an error, since a rule that lost a condition would delete more.
func rulesOf[Rule any](ordered bool, check func(rule nodes.Value) error, wrappers ...string) kind.Type {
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
		Name: "path, or list of rules", Form: nodes.FormSubKeys, Read: read,
		Parse: func(_ kind.Declared, v nodes.Value) (kind.Value, error) {
			if v.Shape == nodes.Scalar {
				return kind.Value{}, nil // It is a path, on a node that is too broken to have its files read.
			}
			rules, err := unwrap(v, wrappers)
			if err != nil {
				return kind.Value{}, err
			}
			for i, rule := range rules.Items {
				if err = refuseRepeats(rule); err == nil && check != nil {
					err = check(rule)
				}
				if err != nil {
					return kind.Value{}, decl.At(rule, fmt.Errorf("rule %d: %w", i+1, err))
				}
			}
			return read(gjson.Parse(asJSON("", rules)))
		},
		Write: func(_ kind.Declared, v kind.Value) nodes.Value { return asWritten(gjson.Parse(v.Text())) },
	}
}

// unwrap returns the list of rules. Beside the outermost key, a file may have a bucket's other settings.
func unwrap(v nodes.Value, wrappers []string) (nodes.Value, error) {
	for i, key := range wrappers {
		inner, wrapped := v.Keys[key]
		if !wrapped {
			continue
		}
		for _, other := range decl.Names(v.Keys) {
			if i > 0 && other != key && !strings.HasPrefix(other, "x-") {
				return v, decl.At(v.Keys[other], fmt.Errorf(
					"%q stands beside %s, and would be ignored: move it into a rule, or remove it", other, key))
			}
		}
		v = inner
	}
	if v.Shape != nodes.Listed && (v.Shape != nodes.Mapped || len(v.Keys) > 0) {
		return v, decl.WrongShape(v, "a list of rules, or [] for none")
	}
	return v, nil
}

// refuseRepeats is needed since the JSON decoder takes keys in any letter case, and keeps the last.
func refuseRepeats(v nodes.Value) error {
	seen := map[string]bool{}
	for _, key := range decl.Names(v.Keys) {
		if seen[strings.ToLower(key)] {
			return decl.At(v.Keys[key], fmt.Errorf("%s is there twice: keep one", key))
		}
		seen[strings.ToLower(key)] = true
		if err := refuseRepeats(v.Keys[key]); err != nil {
			return err
		}
	}
	return nil
}

var actions = []string{"Delete", "SetStorageClass", "AbortIncompleteMultipartUpload"}

func checkLifecycleRule(rule nodes.Value) error {
	if rule.Shape != nodes.Mapped {
		return decl.WrongShape(rule, "a map of action and condition")
	}
	if err := checkConditions(entryOf(rule, "condition")); err != nil {
		return err
	}
	// A mistyped key is a likelier cause than a missing one.
	if _, err := respell[lifecycleRule](gjson.Parse(asJSON("", rule))); err != nil {
		return err
	}
	action := entryOf(entryOf(rule, "action"), "type")
	if isEmpty(action) {
		return errors.New("it has no action with a type: add one, such as action: {type: Delete}")
	}
	if _, err := decl.Choice(action.String(), actions); err != nil {
		return decl.At(action, fmt.Errorf("action: %w", err))
	}
	return nil
}

// entryOf takes the key in any letter case, as the JSON decoder does.
func entryOf(v nodes.Value, key string) nodes.Value {
	for typed, entry := range v.Keys {
		if strings.EqualFold(typed, key) {
			return entry
		}
	}
	return nodes.Value{}
}

// checkConditions refuses an empty condition. GCP would ignore it, so the rule would match more objects.
func checkConditions(conditions nodes.Value) error {
	if len(conditions.Keys) == 0 {
		return errors.New("it has no condition, so it would match every object: add one, such as condition: {age: 30}")
	}
	for _, key := range decl.Names(conditions.Keys) {
		v := conditions.Keys[key]
		if isEmpty(v) || slices.ContainsFunc(v.Items, isEmpty) {
			return decl.At(v, fmt.Errorf("%s is empty or has an empty item, so it would hold for every object: "+
				"give it a value, or leave the whole rule out", key))
		}
		if _, err := time.Parse(time.DateOnly, v.String()); err != nil && isDate.MatchString(key) {
			return decl.At(v, fmt.Errorf("%s: %q is not a valid date: write it as 2030-01-31", key, v.String()))
		}
	}
	return nil
}

var isDate = regexp.MustCompile(`(?i)Before$`)

func isEmpty(v nodes.Value) bool { return len(v.Items)+len(v.Keys) == 0 && v.String() == "" }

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

// notText matches the fields that are numbers or booleans. A recipe holds every value as text.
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
	// Programs may write 30 as 30.0. A null would count as left out.
	text := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(v.String())), ".0")
	if notText.MatchString(field) && text != "null" && gjson.Valid(text) {
		return text
	}
	if action, err := decl.Choice(v.String(), actions); err == nil && strings.EqualFold(field, "type") {
		return strconv.Quote(action)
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
