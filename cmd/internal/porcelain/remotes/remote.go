package remotes

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "remote add", Needs: porcelain.Writing,
		Summary: "Name a place to push to and fetch from",
		Help: `A remote is a folder, host:path or ssh://host/path, s3://bucket/path, or, for reading only,
an http(s) address. Adding a name again changes its address and its mark.

Restricted bodies go only to a remote that was added with --restricted.`,
		Example: "mcl remote add origin lab.example.org:claims\nmcl remote add vault /mnt/vault --restricted",
	}, func(_ context.Context, s *porcelain.Session, in addInput) (remotes.Remote, error) {
		return remotes.Add(s.Store, remotes.Remote(in))
	}, func(p *porcelain.Printer, r remotes.Remote) {
		printList(p, remotes.Listed{Remotes: []remotes.Remote{r}})
	})
	porcelain.Register(porcelain.Action{
		Name: "remote list", Needs: porcelain.Reading,
		Summary: "List the named remotes", Example: "mcl remote list",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (remotes.Listed, error) {
		return remotes.List(s.Store)
	}, printList)
	porcelain.Register(porcelain.Action{
		Name: "remote remove", Needs: porcelain.Writing,
		Summary: "Forget a remote's name", Help: "Nothing is deleted there or here.", Example: "mcl remote remove origin",
	}, func(_ context.Context, s *porcelain.Session, in removeInput) (remotes.Removed, error) {
		return remotes.Remove(s.Store, in.Name)
	})
}

type addInput struct {
	Name       string `json:"name" arg:"NAME" help:"what to call it"`
	URL        string `json:"url" arg:"URL" help:"where it is"`
	Restricted bool   `json:"restricted" help:"let it hold restricted bodies"`
}

type removeInput struct {
	Name string `json:"name" arg:"NAME" help:"the remote"`
}

func printList(p *porcelain.Printer, l remotes.Listed) {
	var rows [][]any
	for _, r := range l.Remotes {
		row := []any{r.Name, r.URL}
		if r.Restricted {
			row = append(row, p.Warn("holds restricted bodies"))
		}
		rows = append(rows, row)
	}
	p.Table(rows)
}
