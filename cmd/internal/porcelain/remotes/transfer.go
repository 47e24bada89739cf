package remotes

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/verify"
)

// transfers run in the user's own process, where their ssh agent, terminal and S3 keys are.
var transfers = porcelain.Needs{Store: porcelain.Writes, Terminal: true}

func init() {
	porcelain.Register(porcelain.Action{
		Name: "push", Needs: porcelain.Needs{Store: porcelain.WritesIfItCan, Terminal: true},
		Summary: "Send what a remote lacks",
		Help: `REMOTE is a name from "mcl remote add", a URL or a folder, which is made if it is missing.
Every store writes its own journal, so pushes never conflict and need no fetch first.
Run an interrupted push again to resume it.

By default every journal and tag goes. A REFSPEC is a glob over refs/journals/, refs/tags/,
refs/user/ or refs/releases/; the last sends a release as one pack, releases/TAG.mclpack.
Restricted bodies stay behind, unless the remote was added with --restricted.`,
		Example: "mcl push origin\nmcl push ../hub\nmcl push s3://bucket/claims 'refs/releases/v1*'",
	}, func(ctx context.Context, s *porcelain.Session, in pushInput) (remotes.Pushed, error) {
		return remotes.Push(ctx, s.Store, remotes.Transfer(in))
	}, printPushed)
	porcelain.Register(porcelain.Action{
		Name: "fetch", Needs: transfers,
		Summary: "Bring in what a remote has and this store lacks",
		Help: `REMOTE is a name from "mcl remote add", a URL, a folder, another store, or a release pack.
Everything is checked before any ref moves, and nothing is run. Results that arrive are only
reported until "mcl fsck --replay" checks them here. Run an interrupted fetch again to resume it.

An entity that was edited in two places is listed as a conflict, for "mcl merge".
A REFSPEC is a glob over refs/journals/, refs/tags/, refs/user/ or refs/releases/.`,
		Example: "mcl fetch origin\nmcl fetch ../hub 'refs/releases/v2'\nmcl fetch https://example.org/v2.mclpack",
	}, func(ctx context.Context, s *porcelain.Session, in fetchInput) (remotes.Fetched, error) {
		return remotes.Fetch(ctx, s.Store, s, remotes.Transfer(in))
	}, printFetched)
	porcelain.Register(porcelain.Action{
		Name: "clone", Attributed: true, Needs: porcelain.Needs{Terminal: true},
		Summary: "Make a store from a release or a remote",
		Help: `SOURCE is a release pack, a remote or another store, as a path or a URL. A remote becomes "origin".
The store appears whole or not at all; run an interrupted clone again to resume it.

Trust never travels. The clone has its own keys and counts no one else's, so a result shows as
proved only after "mcl fsck --replay" has checked it there and "mcl trust add" has named its reviewer.`,
		Example: "mcl clone v1.mclpack audit\nmcl clone lab.example.org:claims claims\nmcl clone https://example.org/claims audit --release v1",
	}, func(ctx context.Context, s *porcelain.Session, in cloneInput) (remotes.Cloned, error) {
		return remotes.Clone(ctx, s.Store, s, in.Source, string(in.Dir), in.Release)
	}, printCloned)
}

type pushInput struct {
	Remote   string   `json:"remote" arg:"[REMOTE]" help:"where to (default origin)"`
	Refspecs []string `json:"refspecs" arg:"[REFSPEC...]" help:"globs over the refs to send"`
	All      bool     `json:"all" help:"send everything again: mends a damaged remote, and sends bodies that were once withheld"`
	Force    bool     `json:"force" help:"move a tag or a release that the remote has elsewhere"`
}

func printPushed(p *porcelain.Printer, o remotes.Pushed) {
	if o.Rewound {
		p.Linef("%s %s had gone backwards; what this store has is there again, and others should push too", p.Warn("warning:"), o.Remote)
	}
	if o.UpToDate {
		p.Linef("%s is up to date", o.Remote)
		return
	}
	p.Linef("pushed %s (%s) to %s", text.Count(o.Objects, "object"), humanize.IBytes(uint64(o.Bytes)), o.Remote)
	for _, name := range o.Refs {
		p.Linef("  %s", name)
	}
	if o.Withheld > 0 {
		p.Linef("withheld by a signed notice: %s", text.Count(o.Withheld, "body"))
	}
	if o.Rewritten > 0 {
		p.Linef("removed taken-down bodies from %s", text.Count(o.Rewritten, "pack"))
	}
}

type fetchInput struct {
	Remote   string   `json:"remote" arg:"[REMOTE]" help:"where from (default origin)"`
	Refspecs []string `json:"refspecs" arg:"[REFSPEC...]" help:"globs over the refs to bring"`
	All      bool     `json:"all" help:"read every pack again: brings back lost objects, and bodies that were once withheld"`
	Force    bool     `json:"force" help:"accept a remote that has gone backwards, and tags that it has elsewhere"`
}

func printFetched(p *porcelain.Printer, o remotes.Fetched) {
	if o.Versions+len(o.Refs) == 0 {
		p.Linef("nothing new from %s", o.Remote)
	} else {
		p.Linef("fetched %s (%s) from %s", text.Count(o.Versions, "new version"), humanize.IBytes(uint64(o.Bytes)), o.Remote)
	}
	printRemarks(p, o)
}

func printRemarks(p *porcelain.Printer, o remotes.Fetched) {
	for _, name := range o.Refs {
		p.Linef("  %s", name)
	}
	printArrived(p, o.Arrived)
	for _, journal := range o.Refused {
		p.Linef("%s journal %s, whose key the policy does not list as a writer", p.Warn("left out:"), journal)
	}
	for _, name := range o.Differing {
		p.Linef("%s %s differs there; take theirs with --force", p.Warn("left as it is:"), name)
	}
	if o.Rewound {
		p.Linef("%s %s had gone backwards; `mcl push` restores what this store has", p.Warn("warning:"), o.Remote)
	}
}

func printArrived(p *porcelain.Printer, a packs.Arrived) {
	if a.Withheld > 0 {
		p.Linef("withheld by a signed notice: %s", text.Count(a.Withheld, "body"))
	}
	for _, name := range a.Corrected {
		p.Linef("%s %s", p.Warn("corrected:"), name)
	}
	for _, name := range a.Retracted {
		p.Linef("%s %s", p.Warn("retracted:"), name)
	}
	for _, name := range a.Conflicts {
		p.Linef("%s %s was edited in two places; see `mcl merge %s`", p.Bad("conflict:"), name, verify.ShellWord(name))
	}
	for _, one := range a.Namesakes {
		p.Linef("%s two %ss are now called %s; part them with `mcl mark %s --rename NEW`", p.Warn("warning:"), one.Kind, one.Name, one.Entity)
	}
	for _, body := range a.TakenDown {
		p.Linef("%s %s was removed from this store", p.Warn("taken down:"), body.Short())
	}
	printKept(p, a.Kept)
	for _, body := range a.TakedownsAsked {
		p.Linef("%s a key not trusted here withdrew %s; remove it here too with `mcl takedown %s`", p.Warn("takedown asked:"), body.Short(), body.Short())
	}
}

type cloneInput struct {
	Source  string    `json:"source" arg:"SOURCE" help:"a pack, a remote or a store"`
	Dir     work.Path `json:"dir" arg:"DIR" help:"the folder for the new store"`
	Release string    `json:"release" help:"take only the release with this tag from a remote"`
}

func printCloned(p *porcelain.Printer, o remotes.Cloned) {
	p.Linef("cloned %s (%s) into %s", text.Count(o.Claims, "claim"), text.Count(o.Objects, "object"), o.Path)
	printRemarks(p, o.Fetched)
	if o.HasEvidence {
		p.Linef("next: its results are only reported until you run `mcl fsck --replay` there")
	}
}
