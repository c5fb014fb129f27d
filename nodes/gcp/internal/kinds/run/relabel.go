package run

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// labelsNeedOwnCall reports whether the labels need their own call. An update overwrites the template's labels with
// them and deploys, which is wrong if only salmon's marks change or the template has labels of its own.
func labelsNeedOwnCall(o kind.Observed, all kind.Changes) bool {
	if !all.Has("labels") {
		return false
	}
	c := all.OfKeys("labels")[0]
	changed := slices.Concat(c.Declared.Keys(), c.Declared.Unset)
	for key, value := range o.Get("spec.template.metadata.labels").Map() {
		if !isMark(key) && !strings.Contains(key, "/") && value.Str != c.Live.Pairs[key] {
			return true
		}
	}
	return len(all) == 1 && len(slices.DeleteFunc(changed, isMark)) == 0
}

func isMark(label string) bool { return strings.HasPrefix(label, "salmon-") }

// relabel sends the resource back with other labels. An update would copy them to the template, which deploys.
// It must be the first call of its plan, or it would undo those before it.
func relabel(o kind.Observed, c kind.Change) []kind.Call {
	call := o.Call("replace")
	call.Name, call.Action = "-", "relabel" // To salmon, replacing is deleting and creating.
	call.Secrets, call.Document = hideVariables(withLabels(o, c.Applied()), specOf(o))
	return []kind.Call{kind.InPlaceOf(update(o, kind.Changes{c}), call)}
}

// withLabels leaves out the namespace, since gcloud needs one more permission to check that.
func withLabels(o kind.Observed, labels map[string]string) string {
	header := `"apiVersion":"serving.knative.dev/v1","kind":"Service"`
	if o.Kind().Name == "run-job" {
		header = `"apiVersion":"run.googleapis.com/v1","kind":"Job"`
	}
	metadata, _ := json.Marshal(struct { // gcloud's output is valid JSON.
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations json.RawMessage   `json:"annotations,omitempty"`
	}{o.Name(), labels, json.RawMessage(o.Get("metadata.annotations").Raw)})
	return fmt.Sprintf(`{%s,"metadata":%s,"spec":%s}`, header, metadata, o.Get("spec|@ugly").Raw)
}

// hideVariables splits a document around each variable's value, so that no plan or error shows one.
func hideVariables(document, spec string) (secrets []kind.Secret, rest string) {
	from := 0
	for i, container := range gjson.Get(document, spec+".containers").Array() {
		for j, variable := range container.Get("env").Array() {
			value := gjson.Get(document, fmt.Sprintf("%s.containers.%d.env.%d.value", spec, i, j))
			if value.Exists() {
				secrets = append(secrets, kind.Secret{
					Lead: asYAML(document[from:value.Index]), Key: variable.Get("name").Str, Text: value.Str,
				})
				from = value.Index + len(value.Raw)
			}
		}
	}
	return secrets, asYAML(document[from:])
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// asYAML quotes the strings again, since gcloud reads YAML, which would split an emoji that JSON has escaped.
func asYAML(document string) string {
	return jsonString.ReplaceAllStringFunc(document, func(quoted string) string {
		return strconv.QuoteToASCII(gjson.Parse(quoted).Str)
	})
}
