package apitest

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// The few Compute resources that other APIs' tests need.

const (
	// Compute is the base of its paths.
	Compute = "/compute/v1/"

	Project    = "projects/demo"
	Global     = Project + "/global"
	Region     = Project + "/regions/europe-west1"
	Zone       = Project + "/zones/europe-west1-b"
	VMs        = Zone + "/instances"
	ComputeURL = "https://www.googleapis.com/compute/v1/"
)

// VMJSON is the smallest valid instance. A field in more replaces the default of the same name.
func VMJSON(name string, more ...string) string {
	members := append([]string{fmt.Sprintf(`"name":%q`, name)}, more...)
	for key, value := range map[string]string{
		"machineType":       `"zones/europe-west1-b/machineTypes/n1-standard-1"`,
		"disks":             "[" + BootDiskJSON + "]",
		"networkInterfaces": `[{"accessConfigs":[{}]}]`,
	} {
		if !gjson.Get("{"+strings.Join(more, ",")+"}", key).Exists() {
			members = append(members, fmt.Sprintf("%q:%s", key, value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

const BootDiskJSON = `{"boot":true,"autoDelete":true,"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debian-12"}}`

func (c Client) AddVM(name string, more ...string) string {
	c.T.Helper()
	c.OK("POST", VMs, VMJSON(name, more...))
	return VMs + "/" + name
}

// AddVPC makes the network "vpc" with the subnet "sub".
func (c Client) AddVPC(cidr string) (network, subnet string) {
	c.T.Helper()
	c.OK("POST", Global+"/networks", `{"name":"vpc","autoCreateSubnetworks":false}`)
	c.OK("POST", Region+"/subnetworks", `{"name":"sub","network":"global/networks/vpc","ipCidrRange":"`+cidr+`"}`)
	return Global + "/networks/vpc", Region + "/subnetworks/sub"
}

const InSubnet = `"networkInterfaces":[{"subnetwork":"` + Region + `/subnetworks/sub"}]`
