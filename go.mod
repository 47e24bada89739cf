module github.com/mathclaim/mcl

go 1.26.8
