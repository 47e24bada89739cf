package exports_test

import (
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestEachFormatHoldsAProvedClaim(t *testing.T) {
	s, ctx := NewStore(t), t.Context()
	State(t, s, "sum", "theorem sum_is_two : 1 + 1 = 2")
	Prove(t, s, "sum", "rfl")
	Review(t, As(s, "bob"), Trust(t, s, "bob", verify.Reviewer), "sum", true)
	s = As(s, "alice")
	built := Must(releases.Build(ctx, Judge(s), releases.Request{Tag: "v1", Choice: releases.Choice{Public: true}}))
	request := func() exports.Request {
		return exports.Request{Pack: work.Path(built.Path), Output: work.Path(t.TempDir())}
	}
	results := []exports.Result{Must(exports.Comparator(ctx, request(), nil)), Must(exports.Terms(ctx, Judge(s), request()))}
	for _, format := range exports.Format("").Values() {
		results = append(results, Must(exports.Tagged(ctx, s, "v1", exports.Format(format))))
	}
	for _, result := range results {
		if !result.Public || !result.Reported || len(Holding(result.Folder, "sum_is_two")) == 0 {
			t.Errorf("got %+v", result)
		}
	}
	_, err := exports.Tasks(ctx, request(), "June", "")
	Refused(t, object.CodeInvalid, err)
	_, err = exports.Site(ctx, request(), exports.SiteOptions{Katex: "katex", LinkKatex: true})
	Refused(t, work.CodeUsage, err)
	_, err = exports.Site(ctx, request(), exports.SiteOptions{PackURL: "javascript:x"})
	Refused(t, work.CodeUsage, err)
	_, err = exports.Tagged(ctx, s, "v9", "site")
	Refused(t, object.CodeNotFound, err)
}
