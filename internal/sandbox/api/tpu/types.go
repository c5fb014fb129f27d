package tpu

import (
	"salmon/internal/sandbox/core"
)

// The messages of tpu.googleapis.com, v2 and v2alpha1.

type Node struct {
	Name              string            `json:"name"`
	ID                string            `json:"id,omitempty"`
	APIVersion        string            `json:"apiVersion,omitempty"`
	CreateTime        string            `json:"createTime,omitempty"`
	State             string            `json:"state,omitempty"`
	Health            string            `json:"health,omitempty"`
	Description       string            `json:"description,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	Metadata          map[string]string `json:"metadata,omitempty"`
	Tags              []string          `json:"tags,omitempty"`
	RuntimeVersion    string            `json:"runtimeVersion,omitempty"`
	AcceleratorType   string            `json:"acceleratorType,omitempty"`
	AcceleratorConfig Accelerator       `json:"acceleratorConfig,omitzero"`
	QueuedResource    string            `json:"queuedResource,omitempty"`
	CIDRBlock         string            `json:"cidrBlock,omitempty"`
	NetworkConfig     Network           `json:"networkConfig"`
	NetworkEndpoints  []Endpoint        `json:"networkEndpoints,omitempty"`
	DataDisks         []Disk            `json:"dataDisks,omitempty"`
	SchedulingConfig  Scheduling        `json:"schedulingConfig"`
	ServiceAccount    struct {
		Email string   `json:"email,omitempty"`
		Scope []string `json:"scope,omitempty"`
	} `json:"serviceAccount"`
	ShieldedInstanceConfig struct {
		EnableSecureBoot bool `json:"enableSecureBoot,omitempty"`
	} `json:"shieldedInstanceConfig"`
	// Only v2alpha1 has this.
	BootDiskConfig *struct {
		CustomerEncryptionKey struct {
			KMSKeyName string `json:"kmsKeyName,omitempty"`
		} `json:"customerEncryptionKey,omitzero"`

		Unknown core.Unknown `json:",embed"`
	} `json:"bootDiskConfig,omitempty"`

	Unknown core.Unknown `json:",embed"`
	busy    bool
}

type Network struct {
	Network           string `json:"network,omitempty"`
	Subnetwork        string `json:"subnetwork,omitempty"`
	EnableExternalIPs bool   `json:"enableExternalIps,omitempty"`
	CanIPForward      bool   `json:"canIpForward,omitempty"`
	QueueCount        int    `json:"queueCount,omitempty"`
}

type Endpoint struct {
	IPAddress    string `json:"ipAddress,omitempty"`
	Port         int    `json:"port,omitempty"`
	AccessConfig struct {
		ExternalIP string `json:"externalIp,omitempty"`
	} `json:"accessConfig"`
}

type Disk struct {
	SourceDisk string   `json:"sourceDisk,omitempty"`
	Mode       string   `json:"mode,omitempty"`
	WorkerIDs  []string `json:"workerIds,omitempty"`
}

type Scheduling struct {
	Preemptible bool `json:"preemptible,omitempty"`
	Reserved    bool `json:"reserved,omitempty"`
	Spot        bool `json:"spot,omitempty"`
	// Only v2alpha1 has these.
	ProvisioningModel string `json:"provisioningModel,omitempty"`
	ReservationName   string `json:"reservationName,omitempty"`
}

type operationMetadata struct {
	Type       string `json:"@type"`
	APIVersion string `json:"apiVersion"`
	Verb       string `json:"verb"`
	Target     string `json:"target"`
	CreateTime string `json:"createTime"`
	EndTime    string `json:"endTime,omitempty"`
}
