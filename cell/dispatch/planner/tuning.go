package planner

import (
	"os"
	"strconv"
)

func Tune(name string, usual float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return v
	}
	return usual
}

var (
	weightBase     = Tune("w0", 0.1)
	weightPerLoad  = Tune("w1", 0.4)
	weightMost     = Tune("wmax", 1)
	waitWeight     = Tune("wait", 0)
	backWeight     = Tune("back", 0)
	patience       = Tune("patience", 1800)
	candidateCount = int(Tune("cand", 10))
	poolSize       = int(Tune("pool", 24))
	triesPerJob    = Tune("tries", 2)
	earlyBase      = Tune("z0", 1)
	earlyPerLoad   = Tune("z1", 0.5)
	blur           = Tune("blur", 0.64)
	nearbySeconds  = Tune("nearby", 180)
	eager          = Tune("eager", 1)
	withReady      = Tune("withready", 1)
	aheadSeconds   = Tune("ahead", 300)
	reachSeconds   = Tune("reach", 240)
	floorSupply    = Tune("floor", 0.2)
	moveCost       = Tune("movecost", 0.02)
	moveLeast      = Tune("moveleast", 0.05)
	shiftMargin    = Tune("margin", 1)
	heed           = Tune("heed", 0)
	soonFree       = Tune("soon", 600)
)
