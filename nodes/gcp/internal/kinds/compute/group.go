package compute

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var instanceGroupKind = &kind.Kind{
	Name: "instance-group", Doc: "An unmanaged group of instances in one zone, such as a load balancer takes.",
	Example: `- kind: instance-group
  name: web
  named-ports: [http:80]
`,
	Roles: []string{"roles/compute.instanceAdmin.v1"},
	API:   kind.ComputeAPI, Command: "compute instance-groups unmanaged", Collection: "instanceGroups",
	Scope:  kind.Zonal,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		namedPortsField,
		kind.DescriptionField(kind.AtCreate),
	},
	Locator: kind.Compute{}, Behavior: instanceGroup{},
}

type instanceGroup struct{ kind.Default }

func (instanceGroup) Create(o kind.Observed) kind.Decision {
	if ports := o.Value("named-ports"); !ports.Empty() {
		return kind.Do(o.CreateCall("create"), setNamedPorts(o, ports))
	}
	return kind.Do(o.CreateCall("create"))
}

var gkeGroupName = regexp.MustCompile(`^k8s-ig--`)

func (instanceGroup) MadeBy(o kind.Observed) kind.Maker { return keys.MadeByGKE(o, gkeGroupName) }

var namedPortsField = kind.Field{
	Key: "named-ports", Path: "namedPorts", Type: namedPorts, Change: kind.Live, CreateFlags: kind.NoFlags,
	Mend: mendNamedPorts, WhyNot: dropsAPortInUse, Reset: kind.ResetTo(),
	Doc: "Ports by name, as http:80. A name stays while a backend service sends to it.",
}

// dropsAPortInUse looks at the services as they are, since a group has its turn before them.
func dropsAPortInUse(o kind.Observed, c kind.Change) string {
	dropped := keys.PortNames(c.Live).Minus(keys.PortNames(c.Declared))
	if len(dropped) == 0 {
		return ""
	}
	for _, found := range o.Existing("backend-service") {
		service := o.Of(found)
		if name := service.Live("port-name").Text(); slices.Contains(dropped, name) &&
			slices.Contains(kind.LinksIn(service, "backends.#.group"), groupPathOf(o)) {
			return fmt.Sprintf("the backend service %s sends to the port %s: keep that name too until it has another",
				service.Name(), name)
		}
	}
	return ""
}

// groupPathOf is the path by which a backend names a group, managed or not.
func groupPathOf(d kind.Declared) string {
	return strings.Replace(d.Path(), "/instanceGroupManagers/", "/instanceGroups/", 1)
}

func mendNamedPorts(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{setNamedPorts(o, c.Declared)}
}

func setNamedPorts(o kind.Observed, ports kind.Value) kind.Call {
	return o.Call("set-named-ports", "--named-ports="+ports.Text())
}

// namedPorts is a set and not a map, since a name may have several ports. It can be written as either.
var namedPorts = kind.Type{
	Name: "name and port", Form: nodes.FormList,
	ParseWhole: func(d kind.Declared, v nodes.Value) (kind.Value, error) {
		if v.Shape == nodes.Mapped {
			list := nodes.Value{Shape: nodes.Listed}
			for name, port := range v.Keys {
				port.Parts = append([]nodes.Part{{Text: name + ":"}}, port.Parts...)
				list.Items = append(list.Items, port)
			}
			v = list
		}
		t := kind.SetOf(kind.Scalar("", parseNamedPort))
		return t.ParseValue(d, v)
	},
	ReadWhole: func(list gjson.Result) (kind.Value, error) {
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
		return "", fmt.Errorf("%q is no named port: write a lower-case name and a port, such as http:80", text)
	}
	return fmt.Sprintf("%s:%d", name, port), nil
}
