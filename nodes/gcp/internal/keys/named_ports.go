package keys

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// NamedPortsField is the key of an instance group, managed or not.
var NamedPortsField = kind.Field{
	Key: "named-ports", Path: "namedPorts", Type: namedPorts, Change: kind.Live, NoCreateFlag: true,
	Update: updateNamedPorts, Check: dropsAPortInUse, Reset: kind.ResetTo(),
	Doc: "Ports by name, as http:80. A name stays while a backend service sends to it.",
}

// dropsAPortInUse looks at the services as they are, since a group is updated before them.
func dropsAPortInUse(o kind.Observed, c kind.Change) kind.Obstacle {
	dropped := PortNames(c.Live).Minus(PortNames(c.Declared))
	if len(dropped) == 0 {
		return kind.Obstacle{}
	}
	for _, found := range o.Existing("backend-service") {
		service := o.Of(found)
		if name := service.Live("port-name").Text(); slices.Contains(dropped, name) &&
			slices.Contains(kind.LinksIn(service, "backends.#.group"), GroupPath(o)) {
			return kind.Obstacle{Forbid: fmt.Sprintf(
				"the backend service %s sends to the port %s: keep that name too until it has another",
				service.Name(), name)}
		}
	}
	return kind.Obstacle{}
}

// GroupPath is the path by which a backend names a group, managed or not.
func GroupPath(d kind.Declared) string {
	return strings.Replace(d.Path(), "/instanceGroupManagers/", "/instanceGroups/", 1)
}

func updateNamedPorts(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{SetNamedPorts(o, c.Declared)}
}

func SetNamedPorts(o kind.Observed, ports kind.Value) kind.Call {
	return o.Call("set-named-ports", "--named-ports="+ports.Text())
}

// namedPorts is a set and not a map, since a name may have several ports. It can be written as either.
var namedPorts = kind.Type{
	Name: "name and port", Form: nodes.FormList,
	Parse: func(d kind.Declared, v nodes.Value) (kind.Value, error) {
		if v.Shape == nodes.Mapped {
			list := nodes.Value{Shape: nodes.Listed}
			for name, port := range v.Keys {
				port.Parts = append([]nodes.Part{{Text: name + ":"}}, port.Parts...)
				list.Items = append(list.Items, port)
			}
			v = list
		}
		t := kind.SetOf(kind.Scalar("", parseNamedPort))
		return t.Parse(d, v)
	},
	Read: func(list gjson.Result) (kind.Value, error) {
		items, err := kind.ReadEach(list, func(port gjson.Result) (string, error) {
			return parseNamedPort(port.Get("name").String() + ":" + port.Get("port").String())
		})
		return kind.Set(items...), err
	},
}

func parseNamedPort(text string) (string, error) {
	name, digits, _ := strings.Cut(text, ":")
	name = strings.TrimSpace(name)
	port, err := decl.Int(digits, 1, kind.LastPort)
	if err != nil || kind.CheckResourceName(name) != nil {
		return "", fmt.Errorf("%q is not a valid named port: write a lower-case name and a port, such as http:80", text)
	}
	return fmt.Sprintf("%s:%d", name, port), nil
}

// PortNames returns the names among a group's named ports, each of which is NAME:PORT.
func PortNames(ports kind.Value) kind.Value {
	var names []string
	for _, port := range ports.Items {
		name, _, _ := strings.Cut(port, ":")
		names = append(names, name)
	}
	return kind.Set(names...)
}
