package sandbox

import "encoding/json"

// The messages of tpu.googleapis.com, v2 and v2alpha1.

type tpuNode struct {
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
	AcceleratorConfig tpuAccelerator    `json:"acceleratorConfig,omitzero"`
	CIDRBlock         string            `json:"cidrBlock,omitempty"`
	NetworkConfig     tpuNetwork        `json:"networkConfig"`
	NetworkEndpoints  []tpuEndpoint     `json:"networkEndpoints,omitempty"`
	DataDisks         []tpuDisk         `json:"dataDisks,omitempty"`
	SchedulingConfig  tpuScheduling     `json:"schedulingConfig"`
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

		Unknown unknownFields `json:"-"`
	} `json:"bootDiskConfig,omitempty"`

	Unknown unknownFields `json:"-"`
	running *tpuOperation
}

type tpuNetwork struct {
	Network           string `json:"network,omitempty"`
	Subnetwork        string `json:"subnetwork,omitempty"`
	EnableExternalIPs bool   `json:"enableExternalIps,omitempty"`
	CanIPForward      bool   `json:"canIpForward,omitempty"`
	QueueCount        int    `json:"queueCount,omitempty"`
}

type tpuEndpoint struct {
	IPAddress    string `json:"ipAddress,omitempty"`
	Port         int    `json:"port,omitempty"`
	AccessConfig struct {
		ExternalIP string `json:"externalIp,omitempty"`
	} `json:"accessConfig"`
}

type tpuDisk struct {
	SourceDisk string   `json:"sourceDisk,omitempty"`
	Mode       string   `json:"mode,omitempty"`
	WorkerIDs  []string `json:"workerIds,omitempty"`
}

type tpuScheduling struct {
	Preemptible bool `json:"preemptible,omitempty"`
	Reserved    bool `json:"reserved,omitempty"`
	Spot        bool `json:"spot,omitempty"`
	// Only v2alpha1 has these.
	ProvisioningModel string `json:"provisioningModel,omitempty"`
	ReservationName   string `json:"reservationName,omitempty"`
}

type tpuOperation struct {
	Name     string `json:"name"`
	Metadata struct {
		Type       string `json:"@type"`
		APIVersion string `json:"apiVersion"`
		Verb       string `json:"verb"`
		Target     string `json:"target"`
		CreateTime string `json:"createTime"`
		EndTime    string `json:"endTime,omitempty"`
	} `json:"metadata"`
	Done     bool            `json:"done"`
	Error    *rpcStatus      `json:"error,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}
