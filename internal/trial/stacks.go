package main

import _ "embed"

// A stack is a cheap recipe, and what a person might do to it behind salmon's back.
type stack struct {
	name, nodes, creates string
	// kinds are those to import, and byHand is a command line of gcloud's in which STACK and ZONE are replaced.
	kinds, byHand string
}

var (
	//go:embed machines.yaml
	machineNodes string
	//go:embed storage.yaml
	storageNodes string
)

var stacks = []stack{
	{
		name: "vm", nodes: machineNodes, kinds: "network,subnet,firewall-rule,disk,instance",
		creates: "a network with a subnet and a firewall rule, a 10 GB disk, " +
			"and an e2-micro with no external address, which stops by itself after 2 hours",
		byHand: "compute instances stop STACK --zone=ZONE",
	},
	{
		name: "data", nodes: storageNodes, kinds: "service-account,bucket",
		creates: "an empty bucket, and a service account with no roles",
		byHand:  "storage buckets update gs://STACK --update-labels=purpose=other",
	},
}
