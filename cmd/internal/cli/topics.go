package cli

// A Topic is one page of the help: `mcl help NAME`.
type Topic struct {
	Name, Title string
	// Commands are in the order in which a user meets them. One may be under several topics.
	Commands []string
}

// firstSteps are the commands that `mcl --help` explains.
var firstSteps = []string{"demo", "init", "add", "check", "trust", "review", "status", "list", "search", "import", "release", "fsck", "serve"}

// Topics holds every command at least once.
var Topics = []Topic{
	{"claims", "Record claims, prove them and look around", []string{
		"demo", "init", "add", "check", "trust", "review", "status", "list", "search", "show", "log", "graph", "stats", "mark", "retract",
		"claim", "formalization", "source", "concept", "verify", "align", "pedagogy",
	}},
	{"projects", "Follow a Lake project and its blueprint", []string{
		"ci", "track", "init", "import", "check", "why", "checkout", "bump", "decl", "declarations", "gate", "audit", "lock", "unlock", "accept", "diff", "policy",
	}},
	{"agents", "Let provers work, and see what they did", []string{"serve", "campaign", "try", "research", "context", "failures", "report", "jobs"}},
	{"publishing", "Share a store, release it, and check a release", []string{
		"release", "fsck", "export", "remote", "push", "fetch", "clone", "merge", "prov", "takedown",
	}},
	{"upkeep", "Install Lean, and look after a store", []string{
		"toolchain", "doctor", "daemon", "backup", "restore", "gc", "reindex", "migrate", "acceptance", "version",
	}},
	{"plumbing", "Read and write raw objects, for scripts", []string{
		"cat-object", "hash-object", "show-ref", "update-ref", "rev-parse", "rev-list", "pack-objects", "unpack-objects", "kernel",
	}},
}

// commonFlags are those that the help of a command with many shows first.
var commonFlags = map[string][]string{
	"add":                   {"lean", "decl", "theorem", "license", "source"},
	"claim version":         {"lean", "decl", "theorem", "license", "source"},
	"list":                  {"status", "kind", "decl", "file", "axiom", "show"},
	"claim repair":          {"lean", "operation", "notes"},
	"check":                 {"by", "refute", "witness", "statement", "batch", "timeout"},
	"concept propose":       {"title", "decl", "license"},
	"formalization propose": {"lean", "decl", "variant"},
	"formalization version": {"lean", "decl", "variant"},
	"fsck":                  {"replay", "challenge", "policy", "repair"},
	"pedagogy propose":      {"kind", "title", "target", "lean", "license"},
	"release build":         {"output", "public", "key", "self-contained"},
	"research submit":       {"by", "step", "obligation", "refute"},
	"review":                {"accept", "reject", "key", "notes", "queue"},
	"serve":                 {"as", "provider", "model", "compact", "http", "api", "cpu"},
	"source propose":        {"type", "author", "locator", "license"},
	"source version":        {"type", "author", "locator", "license"},
}

// namesakes are the commands that share a word and differ in meaning. The help of each points to the others.
var namesakes = [][]string{
	{"audit", "verify audit"},
	{"search", "verify search"},
	{"merge", "verify merge"},
	{"report", "claim report"},
	{"accept", "review", "acceptance"},
}

// families explains each first word that is no command by itself.
var families = map[string]string{
	"trust":         "Choose whose keys count here",
	"release":       "Build, inspect and publish releases",
	"import":        "Bring in a project, a paper or a dataset",
	"export":        "Turn a release into a site, a dataset or a package",
	"remote":        "Name the places to push to and fetch from",
	"graph":         "Follow the links between claims",
	"source":        "Record where claims come from",
	"concept":       "Record mathematical ideas",
	"claim":         "Propose, correct, relate and repair claims",
	"formalization": "Manage a claim's Lean statements",
	"verify":        "Check, search, audit and replay",
	"research":      "Work on a claim in a recorded run",
	"campaign":      "Group claims for agents to work on",
	"pedagogy":      "Write lessons and plan routes through them",
	"policy":        "Set the axioms, kernels and libraries that count",
	"prov":          "Show and record who contributed what",
	"jobs":          "List and cancel queued work",
	"toolchain":     "Find or install Lean",
	"daemon":        "Control the process that keeps Lean warm",
}
