package compute

import (
	"cmp"

	"salmon/internal/sandbox/core"
)

type backendBucket struct {
	Header
	BucketName string     `json:"bucketName"`
	EnableCDN  bool       `json:"enableCdn"`
	CDNPolicy  *cdnPolicy `json:"cdnPolicy,omitempty"`
	Headers    []string   `json:"customResponseHeaders,omitempty"`
}

type cdnPolicy struct {
	CacheMode  string       `json:"cacheMode,omitempty"`
	DefaultTTL *int         `json:"defaultTtl,omitempty"`
	MaxTTL     *int         `json:"maxTtl,omitempty"`
	ClientTTL  *int         `json:"clientTtl,omitempty"`
	Unknown    core.Unknown `json:",embed"`
}

func (s *API) serveBackendBuckets() {
	collection[backendBucket]{
		name: "backendBuckets", kind: "backendBucket", scopes: []string{global}, complete: completeBackendBucket,
	}.serve(s)
}

// completeBackendBucket takes the bucket to exist, since it may be any project's. Nor does it hold it.
func completeBackendBucket(next, _ *backendBucket) error {
	next.Description = core.OrDefault(next.Description, "")
	if next.BucketName == "" {
		return invalid("resource.bucketName", "", "A Cloud Storage bucket must be specified.")
	}
	if next.EnableCDN {
		next.CDNPolicy = core.OrDefault(next.CDNPolicy, cdnPolicy{})
	}
	return next.CDNPolicy.complete()
}

func (p *cdnPolicy) complete() error {
	const field, hour, day = "resource.cdnPolicy.", 3600, 86400
	if p == nil {
		return nil
	}
	switch p.CacheMode = cmp.Or(p.CacheMode, "CACHE_ALL_STATIC"); p.CacheMode {
	case "USE_ORIGIN_HEADERS":
		if *core.OrDefault(p.DefaultTTL, 0)+*core.OrDefault(p.MaxTTL, 0)+*core.OrDefault(p.ClientTTL, 0) != 0 {
			return invalid(field+"cacheMode", p.CacheMode, "TTLs cannot be specified with this cache mode.")
		}
		return nil
	case "CACHE_ALL_STATIC":
		p.MaxTTL = core.OrDefault(p.MaxTTL, day)
	}
	p.DefaultTTL, p.ClientTTL = core.OrDefault(p.DefaultTTL, hour), core.OrDefault(p.ClientTTL, hour)
	if p.CacheMode == "CACHE_ALL_STATIC" && *p.DefaultTTL > *p.MaxTTL {
		return invalid(field+"defaultTtl", *p.DefaultTTL, "Must be less than or equal to maxTtl.")
	}
	return checkEnum(field+"cacheMode", p.CacheMode, "CACHE_ALL_STATIC", "FORCE_CACHE_ALL")
}
