package secret

import (
	"strings"
	"testing"

	"gainsay/internal/text"
)

// maskEach puts each value in the place of § in each form, and requires that it alone is masked.
func maskEach(t *testing.T, values []string, forms []form) {
	t.Helper()
	for _, f := range forms {
		want := strings.ReplaceAll(f.text, "§", Marker)
		for _, value := range values {
			masked := MaskFile(f.path, text.Lines(strings.ReplaceAll(f.text, "§", value)))
			if got := strings.Join(masked, "\n"); got != want {
				t.Errorf("%s: got %q", f.path, got)
			} else if again := strings.Join(MaskFile(f.path, masked), "\n"); again != want {
				t.Errorf("%s, masked twice: got %q", f.path, again)
			}
		}
	}
}

// spell puts a made-up word in the place of each W, and the same in small letters in that of each w.
func spell(shapes string) []string {
	return strings.Fields(strings.NewReplacer("W", "Marma"+"lade", "w", "marma"+"lade").Replace(shapes))
}

func TestAPasswordIsKnownByItsShapeAsAWholeValue(t *testing.T) {
	values := spell(`W2024! w2024! W2024$ w1987# W2024* W2024? W2024% W&2024 W$2024 w@2024 w@123 W#2024 W-2024! W_24! W.2024!
		!W2024 2024W! w77! W7$tuba M4rm@l4de m@rmal4de Tu$$b4W Frühstück2024! MARMALADE2024! W9#mQ2$vL`)
	maskEach(t, append(values, "Winter"+"2024", "qwerty"+"123", "Aa@"+"123456", "Xy"+"748291!"), []form{
		{"a.py", `client = Client(host, "§")`},
		{"a.js", `const x = '§';`},
		{"a.go", "var fallback = `§`"},
		{"a.java", `String body = "{\"p\":\"§\"}";`},
		{"a.json", `{"value": "§"}`},
		{"a.yaml", "code: §\nlist:\n  - § # old"},
		{"a.properties", "db.p=§"},
		{"a.sh", "P=§\n./provision db1 § --force"},
		{"a.sh", "passwd kim <<END\n§\nEND"},
		{"a.xml", "<value>§</value>"},
		{"a.csv", "kim,§,3"},
		{"a.sql", "INSERT INTO staff VALUES (1, 'kim', '§');"},
		{"a.rb", `open("kim:§")`},
	})
}

func TestAPasswordIsKnownByItsShapeAmongWords(t *testing.T) {
	maskEach(t, spell("W2024! w2024! W@2024 W123$ W#1987"), []form{
		{"README.md", "Use § on staging, or **§**. It was (§), and is now §."},
		{"a.sh", "provision ${CODE:-§} -p§"},
		{"", "expected § but got nothing"},
		{"a.go", "// On staging it is §\nrun(\"provision kim § now\")"},
	})
}

func TestAPasswordWithNoSignIsKnownByItsPlace(t *testing.T) {
	maskEach(t, spell("W2024 w77 W_2024 m4rmal4de"), []form{
		{"a.py", `db = MySQLdb.Connection(host, name, "§", "shop")`},
		{"a.py", `imap.login_plain("kim", "§")`},
		{"a.py", "db = open_connection(\n    host,\n    \"kim\",\n    \"§\",\n)"},
		{"a.py", `CREDS = ("kim", "§")`},
		{"a.py", `staff = [("admin", "§"), ("kim@example.com", "§")]`},
		{"a.py", `USERS = {"admin": "§"}`},
		{"a.php", `$known = ['root' => '§'];`},
		{"a.js", `await start(username, '§');`},
		{"a.js", "await start(\n  'root',\n  '§'\n);"},
		{"a.go", `header := encode("admin:§")`},
		{"README.md", "Sign in as admin / § or as `root` / `§`."},
	})
}

func TestACommentIsNoArgument(t *testing.T) {
	maskEach(t, spell("w"), []form{
		{"A.java", "c = DriverManager.getConnection(\n  url,\n  user, // read-only\n  // the third\n  \"§\");"},
	})
}

func TestAnyArgumentInThePlaceOfAPasswordIsOne(t *testing.T) {
	maskEach(t, spell("w W"), []form{
		{"a.java", "DriverManager.getConnection(\n    url(\"a\", \"b\"),\n    \"kim\",\n    \"§\");\nlog(\"done\", \"well\");"},
		{"a.py", `ftp = ftplib.FTP("files.example", "kim", "§")`},
		{"a.py", `digest = bcrypt.hashpw(b"§", salt)`},
		{"a.js", `await signInWithEmailAndPassword(auth, email, "§");`},
		{"a.php", `create(['password' => bcrypt('§')]);`},
		{"a.php", `ldap_bind($link, $dn, "§");`},
	})
}

func TestNotationsAreNoPasswords(t *testing.T) {
	for _, value := range strings.Fields(`kim2024@example.com Kim1@Example.org root@node12 react@18 Vue@3.4.1 checkout@v4
		icon24@2x @Scope2024 #Header2024 #A1b2C3d4 gainsay#1234 Base64#encode Report%202024 Frame%03d $Total2024 Component$12
		Report2024*.csv ^Item123$ UInt32? Float64* Vector3& text-red-500! !mt-1234 Edition2024 release-2024 sha256sum
		FAIL*test_1* CartController@addB2b shop.Cart@4 FreePages*2`) {
		for _, f := range []form{{"a.js", `use("` + value + `")`}, {"a.yaml", "use: " + value}, {"", "Use " + value + " here."}} {
			if got := MaskFile(f.path, []string{f.text})[0]; got != f.text {
				t.Errorf("%s became %s", f.text, got)
			}
		}
	}
	for _, line := range []string{
		`const n = Width*2024 + total2024!;`, `connect("db1", "replica1.example.com")`, `connect(host, "utf8mb4")`,
		`compare("admin", "admin2")`, `authorize(user, "project-123")`, `login("marmalade77", secret)`,
	} {
		if got := MaskFile("a.ts", []string{line})[0]; got != line {
			t.Errorf("%s became %s", line, got)
		}
	}
}
