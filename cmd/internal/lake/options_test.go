package lake

import (
	"fmt"
	"os"
	"testing"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func TestOptions(t *testing.T) {
	toolchain, err := lean.Find("", os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	const usual = "[{autoImplicit false} {linter.x true} {maxRecDepth 20000}]"
	for name, test := range map[string]struct{ file, text, want string }{
		"a table":   {"lakefile.toml", "\ufeffname = \"p\"\r\n[leanOptions]\r\nmaxRecDepth = 20_000\r\nweak.linter.x = true\r\nautoImplicit = false\r\n", usual},
		"a list":    {"lakefile.toml", `leanOptions = [["maxRecDepth", 20000], {name = "linter.x", value = true}, ["autoImplicit", "false"]]`, usual},
		"arguments": {"lakefile.toml", "moreLeanArgs = [\"-DautoImplicit=false\", \"-D\", \"linter.x=true\", \"-DmaxRecDepth=1\", \"--tstack=1\"]\nleanOptions.maxRecDepth = 20000", usual},
		"code": {"lakefile.lean", "import Lake\nopen Lake DSL\nabbrev shared : Array LeanOption := #[⟨`autoImplicit, false⟩, ⟨`weak.linter.x, true⟩]\n" +
			"package p where\n  leanOptions := shared ++ #[⟨`maxRecDepth, .ofNat (2 * 10000)⟩]\nrequire absent from \"nowhere\"\n", usual},
		"those that would refuse every statement": {"lakefile.toml", "leanOptions = {warningAsError = true, Elab.async = true}", "[]"},
		"a library's and the editor's":            {"lakefile.toml", "moreServerOptions.a = 1\n[[lean_lib]]\nname = \"P\"\nleanOptions.b = 2", "[]"},
		"a fraction":                              {"lakefile.toml", "leanOptions.maxRecDepth = 1.5", ""},
		"half a pair":                             {"lakefile.toml", `leanOptions = [{name = "a"}]`, ""},
		"a text":                                  {"lakefile.toml", `leanOptions = "a"`, ""},
		"no TOML":                                 {"lakefile.toml", "[leanOptions", ""},
	} {
		p := &Project{Dir: folderWith(t, map[string]string{test.file: test.text})}
		options, err := p.Options(t.Context(), toolchain, os.Environ())
		if test.want == "" && !object.HasCode(err, codeInvalidLakefile) || test.want != "" && (err != nil || fmt.Sprint(options) != test.want) {
			t.Errorf("%s: got %v, %v", name, options, err)
		}
	}
}
