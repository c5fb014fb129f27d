package lb

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// These are shared by backend services and backend buckets.

func enableCDNField(path string) kind.Field {
	return kind.Field{Key: "enable-cdn", Path: path, Type: kind.Boolean, Change: kind.Live, Absent: "false",
		Doc: "Caches its responses in Cloud CDN."}
}

var (
	cacheModeField = kind.Field{
		Key: "cache-mode", Path: "cdnPolicy.cacheMode", Change: kind.Live, Export: ifCached,
		Type:        kind.OneOf("CACHE_ALL_STATIC", "USE_ORIGIN_HEADERS", "FORCE_CACHE_ALL"),
		UpdateFlags: cacheFlags,
		Reset:       kind.ResetTo("CACHE_ALL_STATIC").While("enable-cdn"),
		Doc:         "What Cloud CDN caches.",
	}
	defaultTTLField = kind.Field{
		Key: "default-ttl", Path: "cdnPolicy.defaultTtl", Type: kind.Duration(0, 366*kind.Day), Change: kind.Live,
		Export: ifCached, CreateFlags: defaultTTLFlags, UpdateFlags: cacheFlags,
		Reset: kind.ResetTo("1h").While("enable-cdn").If(setsTimes),
		Doc:   "How long it caches a response that does not say. GCP's max-ttl is raised to this if it is lower.",
	}
)

func defaultTTLFlags(o kind.Observed, v kind.Value) []string {
	return append(o.Kind().Field("default-ttl").Flags(o, v), maxTTLFlag(o)...)
}

func cacheFlags(o kind.Observed, c kind.Change) []string {
	return append(c.Field.Flags(o, c.Declared), maxTTLFlag(o)...)
}

// maxTTLFlag raises the limit to which GCP holds the default in its usual mode. That starts at a day.
func maxTTLFlag(o kind.Observed) []string {
	limit := kind.Day
	if held := o.Get("cdnPolicy.maxTtl").Int(); held > 0 {
		limit = time.Duration(held) * time.Second
	}
	wanted, _ := decl.Duration(kind.Expected(o, "default-ttl").Text()) // none is 0
	given := !o.Exists() &&
		slices.ContainsFunc(o.ExtraArgs(), func(arg string) bool { return strings.HasPrefix(arg, "--max-ttl") })
	mode := kind.Expected(o, "cache-mode").Text()
	if wanted <= limit || given || mode != "" && mode != "CACHE_ALL_STATIC" {
		return nil
	}
	return []string{fmt.Sprintf("--max-ttl=%.0f", wanted.Seconds())}
}

var unsaidOfCDN = []string{
	"cdnPolicy.maxTtl=86400", "cdnPolicy.clientTtl=3600", "cdnPolicy.negativeCaching",
	"cdnPolicy.bypassCacheOnRequestHeaders", "cdnPolicy.signedUrlKeyNames",
	"cdnPolicy.cacheKeyPolicy.includeHttpHeaders",
	"cdnPolicy.cacheKeyPolicy.queryStringWhitelist", "cdnPolicy.cacheKeyPolicy.queryStringBlacklist",
}

// ifCached leaves out the settings that stay behind when Cloud CDN is turned off.
func ifCached(o kind.Observed, v kind.Value) kind.Value {
	if o.Live("enable-cdn").Text() != "true" || o.Live("cache-mode").Text() == "USE_ORIGIN_HEADERS" &&
		v.Text() == "0s" {
		return kind.Value{}
	}
	return v
}

func setsTimes(o kind.Observed) bool {
	return kind.Expected(o, "cache-mode").Text() != "USE_ORIGIN_HEADERS"
}

func checkCDN(d kind.Declared) []kind.Flaw {
	return append(onlyFor(d, d.IsTrue("enable-cdn") || d.Waits("enable-cdn"), "enable-cdn: true", "cache-mode",
		"default-ttl"),
		onlyFor(d, d.Text("cache-mode") != "USE_ORIGIN_HEADERS", "a cache-mode that sets times", "default-ttl")...)
}

// headersField is a list of headers, which gcloud takes one to a flag.
func headersField(key, path, doc string) kind.Field {
	flags := func(_ kind.Observed, v kind.Value) (flags []string) {
		for _, header := range v.Items {
			flags = append(flags, "--"+key+"="+header)
		}
		return flags
	}
	return kind.Field{
		Key: key, Path: path, Type: headers, Change: kind.Live, Reset: kind.ResetTo(), Doc: doc, CreateFlags: flags,
		UpdateFlags: func(o kind.Observed, c kind.Change) []string {
			if c.Declared.Empty() {
				return []string{"--no-" + key + "s"}
			}
			return flags(o, c.Declared)
		},
	}
}

var headerPattern = regexp.MustCompile(`^([-!#$%&'*+.^_|~\w]+) *: *([^\r\n]*?) *$`)

func parseHeader(text string) (string, error) {
	parts := headerPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", fmt.Errorf(`%q is no header: write it in quotes, as "X-Frame-Options: DENY"`, text)
	}
	return parts[1] + ":" + parts[2], nil
}

// headers are not split at commas, which their values hold. They can be written as a map too.
var headers = func() kind.Type {
	t := kind.SetOf(kind.Normalised("header", parseHeader))
	t.ParseWhole = func(_ kind.Declared, v nodes.Value) (kind.Value, error) {
		written := v.Items
		if v.Shape != nodes.Listed {
			written = []nodes.Value{v}
		}
		var items []string
		for _, item := range written {
			named := nodes.Keys{"": item}
			if item.Shape == nodes.Mapped {
				named = item.Keys
			}
			for _, name := range decl.Names(named) {
				text, err := decl.Text(named[name])
				header, bad := parseHeader(strings.TrimPrefix(name+":"+text, ":"))
				if items = append(items, header); cmp.Or(err, bad) != nil {
					return kind.Value{}, decl.At(item, cmp.Or(err, bad))
				}
			}
		}
		return kind.Set(items...), nil
	}
	return t
}()
