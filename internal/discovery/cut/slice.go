package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/discovery"
)

// read parses a whole discovery document, such as pubsub.v1. References stay unresolved.
func read(source, name string) (*discovery.Document, error) {
	api, version, _ := strings.Cut(name, ".")
	data, err := os.ReadFile(filepath.Join(source, api, version, api+"-api.json"))
	if err != nil {
		return nil, fmt.Errorf("%s is not of the form API.VERSION, or %s lacks it: %w", name, module, err)
	}
	root := gjson.ParseBytes(data)
	d := &discovery.Document{
		Host: api + ".googleapis.com", Version: root.Get("version").Str, Title: root.Get("title").Str,
		Resources: map[string]discovery.Resource{}, Schemas: map[string]*discovery.Schema{},
	}
	addResources(d, "", root)
	for name, schema := range root.Get("schemas").ForEach {
		d.Schemas[name.Str] = schemaOf(schema)
	}
	return d, nil
}

func addResources(d *discovery.Document, prefix string, parent gjson.Result) {
	for name, resource := range parent.Get("resources").ForEach {
		methods := discovery.Resource{}
		for name, m := range resource.Get("methods").ForEach {
			method := discovery.Method{
				HTTPMethod: m.Get("httpMethod").Str, Path: cmp.Or(m.Get("flatPath").Str, m.Get("path").Str),
				Request: m.Get("request.$ref").Str, Response: m.Get("response.$ref").Str,
			}
			for name, parameter := range m.Get("parameters").ForEach {
				if parameter.Get("location").Str == "query" {
					method.Query = append(method.Query, name.Str)
				}
			}
			methods[name.Str] = method
		}
		d.Resources[prefix+name.Str] = methods
		addResources(d, prefix+name.Str+".", resource)
	}
}

// Older APIs say only in a field's description that the server sets it.
var outputOnly = regexp.MustCompile(`^\[?Output [oO]nly`)

func schemaOf(s gjson.Result) *discovery.Schema {
	if !s.Exists() {
		return nil
	}
	schema := &discovery.Schema{
		Name: s.Get("$ref").Str, Type: s.Get("type").Str, Format: s.Get("format").Str,
		ReadOnly: s.Get("readOnly").Bool() || outputOnly.MatchString(s.Get("description").Str),
		Fields:   map[string]*discovery.Schema{},
		Items:    schemaOf(s.Get("items")), Values: schemaOf(s.Get("additionalProperties")),
	}
	for _, value := range s.Get("enum").Array() {
		schema.Enum = append(schema.Enum, value.Str)
	}
	for name, field := range s.Get("properties").ForEach {
		schema.Fields[name.Str] = schemaOf(field)
	}
	return schema
}

// cut keeps some methods, and the schemas that they need.
func cut(whole *discovery.Document, keep func(resource, method string) bool) *discovery.Document {
	slice := *whole
	slice.Resources, slice.Schemas = map[string]discovery.Resource{}, map[string]*discovery.Schema{}
	var need func(name string)
	need = func(name string) {
		if schema := whole.Schemas[name]; schema != nil && slice.Schemas[name] == nil {
			slice.Schemas[name] = schema
			schema.Walk(func(inner *discovery.Schema) { need(inner.Name) })
		}
	}
	for resource, methods := range whole.Resources {
		kept := maps.Clone(methods)
		maps.DeleteFunc(kept, func(name string, _ discovery.Method) bool { return !keep(resource, name) })
		for _, method := range kept {
			slices.Sort(method.Query)
			need(method.Request)
			need(method.Response)
			slice.Resources[resource] = kept
		}
	}
	return &slice
}

// nextEntry matches the start of a schema or a method.
var nextEntry = regexp.MustCompile(`"\w+":\{"(type":"object","properties|httpMethod)"`)

// encode puts each schema and method on a line of its own, so that a diff shows what changed.
func encode(d *discovery.Document) ([]byte, error) {
	text, err := json.Marshal(d)
	return append(nextEntry.ReplaceAll(text, []byte("\n$0")), '\n'), err
}
