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
var (
	cacheModeField = kind.Field{Key: "cache-mode", Export: ifCached, UpdateFlags: cacheFlags,
		Reset: kind.ResetTo("CACHE_ALL_STATIC").If(isCached)}
	defaultTTLField = kind.Field{Key: "default-ttl", Export: ifCached, Flags: defaultTTLFlags,
		Reset: kind.ResetTo("1h").If(isCached).If(setsTimes)}
)

func isCached(o kind.Observed) bool { return kind.Expected(o, "enable-cdn").IsTrue() }

func defaultTTLFlags(o kind.Observed, v kind.Value) []string {
	return append(o.Kind().Field("default-ttl").PlainFlags(o, v), maxTTLFlag(o)...)
}

func cacheFlags(o kind.Observed, c kind.Change) []string {
	return append(c.Field.PlainFlags(o, c.Declared), maxTTLFlag(o)...)
}

// maxTTLFlag raises max-ttl, one day by default, if default-ttl exceeds it. GCP demands that in CACHE_ALL_STATIC.
func maxTTLFlag(o kind.Observed) []string {
	limit := kind.Day
	if held := o.Get("cdnPolicy.maxTtl").Int(); held > 0 {
		limit = time.Duration(held) * time.Second
	}
	wanted, _ := decl.Duration(kind.Expected(o, "default-ttl").Text()) // none is 0
	given := !o.Exists() &&
		slices.ContainsFunc(o.Options().ExtraArgs, func(arg string) bool { return strings.HasPrefix(arg, "--max-ttl") })
	mode := kind.Expected(o, "cache-mode").Text()
	if wanted <= limit || given || mode != "" && mode != "CACHE_ALL_STATIC" {
		return nil
	}
	return []string{fmt.Sprintf("--max-ttl=%.0f", wanted.Seconds())}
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

func checkCDN(d kind.Values) []kind.FieldError {
	cached := d.Value("enable-cdn").IsTrue() || d.Value("enable-cdn").Waits()
	return append(onlyFor(d, cached, "enable-cdn: true", "cache-mode", "default-ttl"),
		onlyFor(d, d.Value("cache-mode").Text() != "USE_ORIGIN_HEADERS", "a cache-mode that sets times",
			"default-ttl")...)
}

// headersField is a list of headers. gcloud takes one flag for each.
func headersField(key string) kind.Field {
	flags := func(_ kind.Observed, v kind.Value) (flags []string) {
		for _, header := range v.Items {
			flags = append(flags, "--"+key+"="+header)
		}
		return flags
	}
	return kind.Field{
		Key: key, Type: headers, Flags: flags,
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
		return "", fmt.Errorf(`%q is not a valid header: write it in quotes, as "X-Frame-Options: DENY"`, text)
	}
	return parts[1] + ":" + parts[2], nil
}

// headers are not split at commas, since a value may contain them. They can also be written as a map.
var headers = func() kind.Type {
	t := kind.SetOf(kind.Normalised("header", parseHeader))
	t.Parse = func(_ kind.Declared, v nodes.Value) (kind.Value, error) {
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
