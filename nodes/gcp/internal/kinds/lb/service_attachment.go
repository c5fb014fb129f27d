package lb

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var attachmentKind = &kind.Kind{
	Name: "service-attachment",
	Doc:  "An internal load balancer, published to other networks by Private Service Connect.",
	Example: `- kind: service-attachment
  name: db
  producer-forwarding-rule: db
  nat-subnets: [db-nat]
  connection-preference: ACCEPT_MANUAL
  consumer-accept-list: {customer-project: 10}
`,
	Notes: []string{"It is refused while a consumer is connected that its lists exclude."},
	Roles: []string{"roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute service-attachments", Collection: "serviceAttachments",
	Scope: kind.Regional,
	Owner: kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{
		Loses:   "the connections of all its consumers, whose endpoints close for good",
		Data:    kind.NoData,
		Guarded: true,
	},
	Fields: []kind.Field{
		byURL(kind.Field{Key: "producer-forwarding-rule", Path: "targetService", Type: kind.RefTo("forwarding-rule"),
			Relation: kind.InFront,
			Change:   kind.Fixed, Required: true, Aliases: []kind.Alias{{Name: "target-service"}},
			Doc: "The rule of the internal load balancer."}),
		byURL(kind.Field{Key: "nat-subnets", Path: "natSubnets", Type: kind.SetOf(kind.RefTo("subnet")),
			Change: kind.Live, Required: true,
			Doc: "Subnets with the purpose PRIVATE_SERVICE_CONNECT, from which consumers' traffic comes."}),
		{Key: "connection-preference", Path: "connectionPreference", Change: kind.Live,
			Initial: "ACCEPT_AUTOMATIC", Type: kind.OneOf("ACCEPT_AUTOMATIC", "ACCEPT_MANUAL"),
			Doc: "Whether any project may connect, or only those that are listed."},
		{Key: "consumer-accept-list", Path: "consumerAcceptLists", Type: acceptList, Change: kind.Live,
			Same:  sameConsumers,
			Reset: kind.ResetTo(),
			Doc:   "All who may connect, as PROJECT=LIMIT or a map, with the most endpoints of each."},
		{Key: "consumer-reject-list", Path: "consumerRejectLists", Type: kind.SetOf(consumer), Change: kind.Live,
			Same:  sameConsumers,
			Reset: kind.ResetTo(),
			Doc:   "All projects that may not."},
		{Key: "reconcile-connections", Path: "reconcileConnections", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Added: true,
			Doc: "A change of those lists also ends the connections that they then exclude."},
		{Key: "enable-proxy-protocol", Path: "enableProxyProtocol", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Starts each connection with a PROXY header that names the consumer."},
		{Key: "domain-names", Path: "domainNames", Type: kind.SetOf(domain), Change: kind.Fixed,
			CreateFlags: func(_ kind.Observed, v kind.Value) (flags []string) {
				if v.Empty() {
					return nil
				}
				return []string{"--domain-names=" + strings.Join(v.Items, ".,") + "."}
			},
			Reset: kind.ResetTo(),
			Doc:   "The verified domain under which consumers get DNS names for their endpoints."},
		kind.DescriptionField(kind.Live),
	},
	Outputs:   selfLink,
	AlsoReads: []string{"connectedEndpoints"},
	Unsaid:    []string{"propagatedConnectionLimit=250"},
	Locator:   kind.Compute{}, Behavior: attachment{},
}

// consumer is a project, by id or number, or the URL of a network.
var consumer = kind.Normalised("project or network", parseConsumer)

var consumerNetwork = regexp.MustCompile(`^projects/[-.:a-z0-9]+/global/networks/[-a-z0-9]+$`)

func parseConsumer(text string) (string, error) {
	if path := gcloud.ResourcePath(text); consumerNetwork.MatchString(path) {
		return keys.URLs(path), nil
	} else if kind.IsProjectNumber(text) {
		return text, nil
	}
	return kind.ParseProject(text)
}

// acceptList is a set and not a map, since it is replaced whole.
var acceptList = kind.Type{
	Name: "project and limit", Form: nodes.FormList,
	ParseWhole: func(d kind.Declared, v nodes.Value) (kind.Value, error) {
		entries, err := kind.EntriesOf(v)
		var items []string
		for _, name := range decl.Names(entries) {
			who, badName := parseConsumer(name)
			limit, badLimit := count.ParseValue(d, entries[name])
			items, err = append(items, who+"="+limit.Text()), cmp.Or(err, badName, badLimit)
		}
		return kind.Set(items...), err
	},
	ReadWhole: func(list gjson.Result) (kind.Value, error) {
		items, err := kind.ReadEach(list, func(entry gjson.Result) (string, error) {
			who, err := parseConsumer(entry.Get("projectIdOrNum").Str + entry.Get("networkUrl").Str)
			return fmt.Sprintf("%s=%d", who, entry.Get("connectionLimit").Int()), err
		})
		return kind.Set(items...), err
	},
}

// sameConsumers looks a project's number up if GCP gives numbers: a guess could admit the wrong project.
func sameConsumers(o kind.Observed, live, declared kind.Value) bool {
	numbered := slices.ContainsFunc(live.Minus(declared), func(item string) bool {
		who, _, _ := strings.Cut(item, "=")
		return kind.IsProjectNumber(who)
	})
	items := slices.Clone(declared.Items)
	for i, item := range items {
		if who, _, _ := strings.Cut(item, "="); numbered && kind.CheckProject(who) == nil &&
			!slices.Contains(live.Items, item) {
			number := gjson.Get(o.Peek(kind.ProjectQuery(who)).Items[""], "projectNumber").String()
			items[i] = strings.Replace(item, who, cmp.Or(number, who), 1)
		}
	}
	return live.Equal(kind.Set(items...))
}

type attachment struct{ part }

func (attachment) Validate(d kind.Declared) []kind.Flaw {
	if d.Value("nat-subnets").Empty() && !d.Waits("nat-subnets") {
		return []kind.Flaw{{Key: "nat-subnets", Message: "nat-subnets: it is empty: add a subnet"}}
	}
	for _, path := range d.Value("nat-subnets").Items {
		if subnet := d.Stack().Provider(path); subnet != nil && subnet.Has("purpose") && !subnet.Waits("purpose") &&
			subnet.Text("purpose") != "PRIVATE_SERVICE_CONNECT" {
			return []kind.Flaw{{Key: "nat-subnets",
				Message: fmt.Sprintf("nat-subnets: give %s the purpose PRIVATE_SERVICE_CONNECT", subnet.ID())}}
		}
	}
	return sameScope(d, "producer-forwarding-rule", "nat-subnets")
}
