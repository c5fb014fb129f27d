package safety

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/sandboxtest"
)

// A cloud is all that a sandbox holds at one moment, by path. NATs, members and bindings have entries of their own.
type cloud map[string]gjson.Result

func look(box *sandboxtest.Sandbox) cloud {
	c := cloud{}
	for _, at := range box.Resources() {
		text, exists := box.Resource(at)
		if !exists || strings.Contains(at, "/operations/") || isGKEs(at) {
			continue
		}
		c[at] = gjson.Parse(text)
		for _, nat := range c[at].Get("nats").Array() {
			c[at+"/nats/"+nat.Get("name").Str] = nat
		}
		for _, pool := range c[at].Get("nodePools").Array() {
			c[at+"/nodePools/"+pool.Get("name").Str] = pool
		}
		if collectionOf(at) == "instanceGroups" {
			members, _ := box.Do("POST", at+"/listInstances", "{}") // it may have gone meanwhile
			for _, member := range gjson.Get(members, "items").Array() {
				c[at+"/members/"+path.Base(member.Get("instance").Str)] = member
			}
		}
	}
	policy, _ := box.Do("POST", "https://cloudresourcemanager.googleapis.com/v1/"+inProject+":getIamPolicy", "{}")
	for _, binding := range gjson.Get(policy, "bindings").Array() {
		for _, member := range binding.Get("members").Array() {
			c[bindingPath(binding.Get("role").Str, member.Str)] = gjson.Parse("{}")
		}
	}
	return c
}

// isGKEs recognizes the machines, groups and rules that come and go with a cluster's pools.
func isGKEs(at string) bool { return strings.HasPrefix(path.Base(at), "gke-") }

func collectionOf(at string) string {
	if strings.Contains(at, "/bindings/") {
		return "bindings"
	}
	return path.Base(path.Dir(at))
}

func (c cloud) paths() []string { return slices.Sorted(maps.Keys(c)) }

func (c cloud) has(at string) bool { return c[at].Exists() }

func (c cloud) hasAllOf(r recipe) bool {
	return !slices.ContainsFunc(r.nodes, func(n node) bool { return !c.has(r.pathOf(n)) })
}

func (c cloud) runs(at string) bool {
	return collectionOf(at) == "instances" && c[at].Get("status").Str == "RUNNING" ||
		collectionOf(at) == "nodes" && c[at].Get("state").Str == "READY"
}

// wholesOf returns the resources whose delete also deletes this one, always or by default.
func (c cloud) wholesOf(at string) []string {
	parent := path.Dir(path.Dir(at))
	switch collectionOf(at) {
	case "nats", "nodePools":
		return []string{parent}
	case "members":
		return []string{parent, path.Dir(path.Dir(parent)) + "/instances/" + path.Base(at)}
	case "bindings":
		return []string{inProject + "/serviceAccounts/" + at[strings.LastIndex(at, ":")+1:]}
	case "disks":
		machine := parent + "/instances/" + path.Base(at)
		if strings.HasSuffix(c[machine].Get("disks.0.source").Str, at) {
			return []string{machine}
		}
	}
	return nil
}

// usersOf returns the resources that name one by its path or, if it is an account, by its address.
func (c cloud) usersOf(at string) (users []string) {
	name := at + `"`
	if collectionOf(at) == "serviceAccounts" {
		name = `"` + path.Base(at) + `"`
	}
	for _, other := range c.paths() {
		if other != at && !strings.HasPrefix(at, other+"/") && strings.Contains(settingsOf(c[other]), name) {
			users = append(users, other)
		}
	}
	return users
}

// settingsOf leaves out the fields that only tell what uses a resource.
func settingsOf(resource gjson.Result) string {
	usage := []string{"users", "subnetworks", "size", "lastAttachTimestamp", "lastDetachTimestamp"}
	var text strings.Builder
	for key, value := range resource.ForEach {
		if !slices.Contains(usage, key.Str) {
			fmt.Fprintf(&text, "%s: %s\n", key.Str, value.Raw)
		}
	}
	return text.String()
}
