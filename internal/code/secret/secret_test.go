package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"gainsay/internal/code/diff"
)

const (
	base62 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	hex    = "0123456789abcdef"
)

// generate makes the same random text for the same arguments.
func generate(alphabet string, n int) string {
	source, out := rand.New(rand.NewPCG(uint64(n), 7)), make([]byte, n)
	for i := range out {
		out[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(out)
}

func pem(edge, kind string) string { return "-----" + edge + " " + kind + "PRIVATE" + " KEY-----" }

func webToken() string {
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	return encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"7"}`) + "." + generate(base62, 43)
}

func TestProviderTokens(t *testing.T) {
	for _, c := range []struct {
		token, kind string
		certain     bool
	}{
		{"AKIA" + generate(base32, 16), "AWS access key", true},
		{"AKIA" + "IOSFODNN7" + "EXAMPLE", "AWS access key", false},
		{"ghp_" + generate(base62, 36), "GitHub token", true},
		{"ghs_" + generate(base62, 40), "GitHub token", true},
		{"ghp_" + strings.Repeat("X", 36), "GitHub token", false},
		{"github_pat_" + generate(base62, 22) + "_" + generate(base62, 59), "GitHub token", true},
		{"npm_" + generate(base62, 36), "npm token", true},
		{"SG." + generate(base62, 22) + "." + generate(base62, 43), "SendGrid key", true},
		{"xoxb-" + generate(hex[:10], 12) + "-" + generate(base62, 24), "Slack token", true},
		{"sk-ant-" + "api03-" + generate(base62+"_-", 95), "Anthropic key", true},
		{"sk-proj-" + generate(base62+"_-", 156), "OpenAI key", true},
		{"sk-" + generate(hex, 32), "OpenAI-style key", true},
		{"AIza" + generate(base62, 35), "Google API key", true},
		{"hf_" + generate(base62[:52], 34), "Hugging Face token", true},
		{"sk_live_" + generate(base62, 99), "Stripe key", true},
		{"sk_test_" + generate(base62, 24), "Stripe test key", false},
		{webToken(), "JSON Web Token", false},
		{base64.StdEncoding.EncodeToString([]byte(pem("BEGIN", "EC ") + generate(base62, 90))), KindPrivateKey, true},
	} {
		for _, around := range []string{"§", `f("§")`, `{"a":"§","b":1}`, "Use §.", `"one\n§\n"`, "x=${X:-§}", "a%20§&b",
			`token = "§"`, "https://§@host/x", "Bearer §"} {
			line := strings.Replace(around, "§", c.token, 1)
			if got, want := Mask(line), strings.Replace(around, "§", Marker, 1); got != want {
				t.Errorf("%s: got %q, want %q", c.kind, got, want)
			}
			want := Match{Lines: diff.Span{Start: 1, End: 2}, Value: c.token, Kind: c.kind, Certain: c.certain}
			if got := Find("", []string{"", line}); len(got) != 1 || got[0] != want {
				t.Errorf("%s in %s: found %+v", c.kind, around, got)
			}
		}
	}
}

func TestValuesKnownByPlace(t *testing.T) {
	word, long := "hunter"+"22", generate(base62, 32)
	for around, value := range map[string]string{
		`password = "§"`:                           word,
		`dbPassword := "§" // why`:                 "open" + "sesame",
		`{"user":"a","password":"§"}`:              "p@ss" + `\"w0rd`,
		`"{\"password\": \"§\"}"`:                  word,
		`password: str = '§'`:                      word,
		`const PASSWORD: &str = "§";`:              word,
		`var password string = "§"`:                word,
		`'passwd' => '§',`:                         word,
		`if password == "§" {`:                     word,
		`config["secret"] = "§"`:                   word,
		`passphrase = "§"`:                         "correct horse " + "battery staple",
		`  password: §`:                            word,
		`  password: § # why`:                      "open" + "sesame",
		`the password: § is mine`:                  "Tuba." + "Marma1ade",
		`db.password=§`:                            "open" + "sesame",
		"const token =\n  '§';":                    long,
		"PASSWORD = (\n  \"§\"\n)":                 word,
		"- name: DB_PASSWORD\n  value: §":          word,
		`amqp://app:§@mq/x`:                        "ab/cd" + "+e1",
		`password: "§",`:                           "my-own-" + "password",
		`  POSTGRES_PASSWORD: §`:                   "post" + "gres",
		`export DB_PASS=§`:                         "open" + "sesame",
		`spring.datasource.password=§`:             word,
		`run --password=§ --x`:                     "open" + "sesame",
		`run --password § --x`:                     word,
		`Server=a;Password=§;Pooling=true`:         "open" + "sesame",
		`https://h/p?api_key=§&x=1`:                long,
		`<password>§</password>`:                   "open" + "sesame",
		`<add key="ApiKey" value="§"/>`:            long,
		`os.Setenv("API_TOKEN", "§")`:              long,
		`user.setPassword("§");`:                   word,
		`#define WIFI_PASSWORD "§"`:                word,
		`SECRET_KEY = b'§'`:                        "dj-" + "x(1$z!q",
		`token = "§"`:                              generate(hex, 40),
		`API_TOKEN_PROD = "§"`:                     generate(hex, 40),
		`MAPS_KEY = "§"`:                           long,
		`aws_secret_access_key = §`:                generate(base62+"/+", 40),
		`//registry.example/:_authToken=§`:         long,
		`postgres://app:§@db:5432/x`:               "p@ss" + "word",
		`"redis://:§@cache"`:                       word,
		`-H "Authorization: Bearer §"`:             long,
		`Authorization: Basic §`:                   base64.StdEncoding.EncodeToString([]byte("me:" + word)),
		"https://hooks.slack.com/services/" + "§":  "T0/B0/" + generate(base62, 40),
		"password = \"§\"\r\nnext\r\n":             word,
		`a(password="§", again_password = "§") //`: word,
	} {
		got, want := Mask(strings.ReplaceAll(around, "§", value)), strings.ReplaceAll(around, "§", Marker)
		if got != want || Mask(got) != got {
			t.Errorf("got %q, then %q; want %q", got, Mask(got), want)
		}
	}
}

func TestOrdinaryCodeIsLeftAlone(t *testing.T) {
	lines := []string{
		`token := next()`, `password = cfg.Password`, `password = password2`, `password: string;`, `password: str`,
		`secret: Uint8Array`,
		`login(password=pw, token=tok)`, `Password: req.Password,`, `PASSWORD = os.environ["PASSWORD"]`, `password = ""`,
		`PASSWORD=$DB_PASSWORD`, `password: ${{ secrets.PASSWORD }}`, `password = "${password}"`, `"password": "<your password>"`,
		`password: "Enter your password"`, `PASSWORD = "password"`, `const apiKey = "X-Api-Key"`,
		`envSecret = "APP_SECRET_VALUE"`,
		`token = "identifier"`, `if token == "EOF" {`, `tokenURL = "https://example.com/oauth2/token"`, `secretName: tls-cert-1`,
		`fields = ["password", "email"]`, `log("password: " + mask(p) + "!")`, `"password=" + password + "&x"`,
		`secrets: inherit`, `id-token: write`,
		`sum := "` + generate(hex, 64) + `"`,
		`cacheKey: "` + generate(hex, 32) + `"`, `publicKey = "` + generate(base62, 44) + `"`,
		`postgres://user:${PASSWORD}@db`, `"%s://%s:%s@%s"`, `http://localhost:8080/@me`, `ssh://git@host:22/x`,
		`http://host:80?mail=a@b.c`,
		`class="sk-fading-circle-with-a-long-name"`, `hf_hub_download_with_retries_and_backoff()`, `task-` + generate(hex, 32),
		`Bearer authentication is used`, `Basic functionality works`, `bypass = "always"`, `pwd = "/home/me1/project"`,
		`Token::Ident2(x)`,
		`const head = "` + pem("BEGIN", "") + `"`, `return parsePKCS8PrivateKeyFromBytes(der)`,
		`const foot = "` + pem("END", "") + `"`,
		`password = sha256(password)`, `x = ok ? password : other1`, `SECRET_KEY=key,`, `token: Token<'a>,`, `max_token = 4096`,
		`password:`, `  "type": "string"`, `- name: LOG_LEVEL`, `  value: debug1`, `ghauth "example.com/cli/v2/auth"`,
		`$o[USERPWD] = "$v[0]:$v[1]";`,
		`  password: hashed`, `})`, `    password: SecretStr`,
	}
	for i, got := range MaskFile("", lines) {
		if got != lines[i] {
			t.Errorf("%q became %q", lines[i], got)
		}
	}
	if got := MaskFile("", lines); &got[0] != &lines[0] {
		t.Error("the input was copied although nothing was masked")
	}
}

func TestPrivateKeys(t *testing.T) {
	fill := strings.NewReplacer("<", pem("BEGIN", "RSA "), ">", pem("END", "RSA "),
		"①", generate(base62+"+/", 64), "②", generate(base62+"+/", 65), "③", "qw/a", "§", Marker)
	for source, want := range map[string]string{
		"<\n①\n②\n③\n>\nafter":                           "<\n§\n§\n§\n>\nafter",
		"<\r\n①\r\n③\r\n>\r\n":                           "<\r\n§\r\n§\r\n>\r\n",
		"k := `<\n①\n③\n>`\nuse(k)":                      "k := `<\n§\n§\n>`\nuse(k)",
		`{"pem": "<\n①\n②\n③\n>\n", "id": 1}`:            `{"pem": "<\n§\n>\n", "id": 1}`,
		"k = \"<\\n\" +\n  \"①\\n\" +\n  \"③\\n\" +\n>":  "k = \"<\\n\" +\n  \"§\\n\" +\n  \"§\\n\" +\n>",
		"pem: |\n  <\n  ①\n  ③\n  >\nnext: 1":            "pem: |\n  <\n  §\n  §\n  >\nnext: 1",
		"// <\n// ①\n// ③\n// >":                         "// <\n// §\n// §\n// >",
		"<\nProc-Type: 4,ENCRYPTED\n\n①\n③\n>":           "<\nProc-Type: 4,ENCRYPTED\n\n§\n§\n>",
		"<\n①\n②\nfunc cutShort() {\n\treturn nil\n}":    "<\n§\n§\nfunc cutShort() {\n\treturn nil\n}",
		"<\n①\n\nif ready {\nreturn value\n}":            "<\n§\n\nif ready {\nreturn value\n}",
		"Private-Lines: 2\n①\n②\nPrivate-MAC: (hidden)":  "Private-Lines: 2\n§\n§\nPrivate-MAC: (hidden)",
		"-----BEGIN CERTIFICATE-----\n②\n<\n①\n>\n②\nok": "-----BEGIN CERTIFICATE-----\n②\n<\n§\n>\n②\nok",
	} {
		lines := strings.Split(fill.Replace(source), "\n")
		before := slices.Clone(lines)
		got := strings.Join(MaskFile("", lines), "\n")
		if got != fill.Replace(want) || Mask(got) != got || !slices.Equal(lines, before) {
			t.Errorf("%q: got %q", source, got)
		}
		if found := Find("", lines); len(found) != 1 || found[0].Kind != KindPrivateKey || !found[0].Certain {
			t.Errorf("%q: found %+v", source, found)
		}
	}
}

func TestMaskingKeepsLinesAndIsIdempotent(t *testing.T) {
	pieces := []string{"password", "API_KEY", "token", "=", ": ", " ", `"`, "'",
		`\`, "\n", "x://", "u:", "@", "&", ";", ",", "<", ">", "-", ".", "abc123",
		"Bearer ", Marker, pem("BEGIN", ""), pem("END", ""), generate(base62, 64), "ghp_" + generate(base62, 36), webToken(), "é"}
	texts := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14)
	for seed := range 5000 {
		text := strings.Join(texts.Example(seed), "")
		once := Mask(text)
		if strings.Count(once, "\n") != strings.Count(text, "\n") || Mask(once) != once {
			t.Fatalf("%q\nonce  %q\ntwice %q", text, once, Mask(once))
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := Mask("sq0atp-" + generate(base62, 22)); got != Marker {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}

func TestIsFile(t *testing.T) {
	for _, name := range strings.Fields(`.env api/.env.local .ENV prod.env .env.production .env.bak id_rsa
		.env.ps1 .env.sh .env.pl .env.java .env.python
		.ssh/id_ed25519_work tls/server.key a.pem release.jks .netrc home/.aws/credentials
		terraform.tfstate terraform.tfstate.backup client_secret_1.json .docker/config.json`) {
		if !IsFile(name) {
			t.Errorf("%s is secret", name)
		}
	}
	for _, name := range strings.Fields(`.env.example .env.local.sample example.env .env.template env.go .env.ts
		secrets.go credentials.py id_rsa.pub key.go config.json
		.environment .env/lib/site.txt docs/credentials.md client_secret.go`) {
		if IsFile(name) {
			t.Errorf("%s is not secret", name)
		}
	}
}

func BenchmarkSource(b *testing.B) {
	names, _ := filepath.Glob("../*/*.go")
	var all []byte
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		all = append(all, data...)
	}
	lines := strings.Split(string(all), "\n")
	b.SetBytes(int64(len(all)))
	for b.Loop() {
		MaskFile("", lines)
	}
}

// BenchmarkLongLine repeats, over 1 MB, each thing that makes the scanner look ahead.
func BenchmarkLongLine(b *testing.B) {
	for _, unit := range []string{
		"a", "sk-ant-", "eyJ.", "token=", `password="`, `token:'\`, "a://b:", "Bearer ",
		"<token>", "token>", "BEGIN PRIVATE KEY ",
		"ATATT3aaaaaaaaaaaaaaaaaaaaa=", "?token=a", "Bearer a", "pw=${", "pw={{", "login(",
		"pw=f(", "echo ", "mysql -p", "pw a,", "a!", "aB3dE5gH7jK9mN1pQ3sT5 ", `pw=\"`,
	} {
		line := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(strings.Trim(unit, " /"), func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				Mask(line)
			}
		})
	}
}
