package secret

import (
	"encoding/base64"
	"strings"
	"sync"
)

const (
	shortestToken = 20
	// maxTries bounds the prefixes in one word that may turn out to start no token.
	maxTries = 4
)

// format is one provider's credential: a prefix, then letters, digits and bytes of extra.
type format struct {
	kind string
	// prefixes are separated by spaces.
	prefixes string
	extra    string
	// least is the length of the shortest body.
	least int
	// confirm judges the whole token. Without it, any body that is not plain words will do.
	confirm func(token string) bool
	// doubtful marks a format that is often harmless: short-lived, public or for a sandbox.
	doubtful bool
}

// formats lists the more specific prefix first.
var formats = []format{
	{kind: "AWS access key", prefixes: "AKIA ASIA", least: 16, confirm: isAccessKeyID},
	{kind: "npm token", prefixes: "npm_", least: 36},
	{kind: "SendGrid key", prefixes: "SG.", extra: "_-.", least: 66, confirm: isSendGridKey},
	{kind: "Slack token", prefixes: "xoxb- xoxp- xoxa- xoxe- xoxr- xoxs- xapp-", extra: "-", least: 20, confirm: isSlackKey},
	{kind: "Square token", prefixes: "sq0atp- sq0csp-", extra: "_-", least: 22},
	{kind: "Twilio key", prefixes: "SK", least: 32, confirm: isTwilioKey, doubtful: true},
	{kind: "JSON Web Token", prefixes: "eyJ", extra: "_-.", least: 24, confirm: hasThreeParts, doubtful: true},
	{kind: "Anthropic key", prefixes: "sk-ant-", extra: "_-", least: 24},
	{kind: "OpenRouter key", prefixes: "sk-or-v1-", least: 32},
	{kind: "OpenAI key", prefixes: "sk-proj- sk-svcacct- sk-admin- sk-None-", extra: "_-", least: 20},
	{kind: "OpenAI-style key", prefixes: "sk-", least: 20},
	{kind: "Google API key", prefixes: "AIza", extra: "_-", least: 30},
	{kind: "Google OAuth secret", prefixes: "GOCSPX-", extra: "_-", least: 24},
	{kind: "Google access token", prefixes: "ya29.", extra: "_-.", least: 40, doubtful: true},
	{kind: "Hugging Face token", prefixes: "hf_", least: 34},
	{kind: "Groq key", prefixes: "gsk_", least: 40},
	{kind: "xAI key", prefixes: "xai-", least: 40},
	{kind: "Perplexity key", prefixes: "pplx-", least: 40},
	{kind: "Replicate token", prefixes: "r8_", least: 36},
	{kind: "NVIDIA key", prefixes: "nvapi-", extra: "_-", least: 40},
	{kind: "Pinecone key", prefixes: "pcsk_", extra: "_", least: 40},
	{kind: "LangSmith key", prefixes: "lsv2_pt_ lsv2_sk_", extra: "_", least: 32},
	{kind: "GitHub token", prefixes: "ghp_ gho_ ghu_ ghs_ ghr_", least: 30},
	{kind: "GitHub token", prefixes: "github_pat_", extra: "_", least: 40},
	{kind: "GitLab token", prefixes: "glpat- gldt- glrt- glptt-", extra: "_-.", least: 20},
	{kind: "Stripe key", prefixes: "sk_live_ rk_live_", least: 20},
	{kind: "Stripe test key", prefixes: "sk_test_ rk_test_ whsec_", least: 20, doubtful: true},
	{kind: "PyPI token", prefixes: "pypi-AgE", extra: "_-", least: 50},
	{kind: "RubyGems key", prefixes: "rubygems_", least: 48},
	{kind: "Docker Hub token", prefixes: "dckr_pat_", extra: "_-", least: 24},
	{kind: "DigitalOcean token", prefixes: "dop_v1_ doo_v1_ dor_v1_", least: 64},
	{kind: "Shopify token", prefixes: "shpat_ shpss_ shpca_ shppa_", least: 32},
	{kind: "Databricks token", prefixes: "dapi", least: 32, confirm: random},
	{kind: "Vault token", prefixes: "hvs. hvb.", extra: "_-", least: 24, confirm: random},
	{kind: "Supabase key", prefixes: "sbp_ sb_secret_", extra: "_-", least: 30, confirm: random},
	{kind: "Linear key", prefixes: "lin_api_", least: 40},
	{kind: "Atlassian token", prefixes: "ATATT3", extra: "_-=", least: 100},
	{kind: "age identity", prefixes: "AGE-SECRET-KEY-1", least: 58},
	{kind: KindPrivateKey, prefixes: "LS0tLS1CRUdJTi", extra: "+/=", least: 100, confirm: encodedKey},
}

// prefixed is a format with one of its prefixes.
type prefixed struct {
	prefix string
	*format
}

var formatsByByte = sync.OnceValue(func() *[128][]prefixed {
	var index [128][]prefixed
	for _, f := range formats {
		for prefix := range strings.FieldsSeq(f.prefixes) {
			index[prefix[0]] = append(index[prefix[0]], prefixed{prefix, &f})
		}
	}
	return &index
})

func isAccessKeyID(token string) bool { return len(token) == 20 && count(token, lower) == 0 }
func isTwilioKey(token string) bool   { return len(token) == 34 && hexadecimal(token[2:]) }
func hasThreeParts(token string) bool { return strings.Count(token, ".") >= 2 }

func isSendGridKey(token string) bool {
	parts := strings.Split(strings.TrimRight(token, "."), ".")
	return len(parts) == 3 && len(parts[1]) == 22 && len(parts[2]) >= 43
}

// isSlackKey reports whether a number follows the prefix: a workspace's, or the format's version.
func isSlackKey(token string) bool {
	number, _, _ := strings.Cut(token[len("xoxb-"):], "-")
	return number != "" && count(number, digit) == len(number)
}

// encodedKey reports whether token is a PEM private key in base64, as in a kubeconfig.
func encodedKey(token string) bool {
	head, err := base64.StdEncoding.DecodeString(token[:48])
	return err == nil && strings.Contains(string(head), "PRIVATE KEY")
}

// tokens finds the provider tokens that start in the word line[start:end].
func (s *scanner) tokens(start, end int) {
	line, index := s.line, formatsByByte()
	// An escape such as \n or %20 runs into the token after it.
	escaped := start
	if start > 0 && line[start-1] == '\\' {
		escaped++
	} else if start > 0 && line[start-1] == '%' {
		escaped += 2
	}
	for i, tries := max(start, s.tokenEnd), 0; i <= end-shortestToken && tries < maxTries; i++ {
		if i != start && i != escaped && alnum(line[i-1]) {
			continue
		}
		for _, f := range index[line[i]] {
			if !strings.HasPrefix(line[i:], f.prefix) {
				continue
			}
			from := i + len(f.prefix)
			to := from + run(line[from:], f.extra)
			if to > end {
				s.tokenEnd = to
			}
			body := strings.TrimRight(line[from:to], ".")
			if to = from + len(body); f.accepts(line[i:to], body) {
				s.add(i, to, f.kind, !f.doubtful && !placeholder(body))
				i = to
				break
			}
			tries++
		}
	}
}

func (f *format) accepts(token, body string) bool {
	if len(body) < f.least {
		return false
	}
	if f.confirm != nil {
		return f.confirm(token)
	}
	return count(body, digit)+count(body, upper) > 0
}
