package roads

import "testing"

func FuzzReadTable(f *testing.F) {
	f.Add(`{"code":"Ok","durations":[[12.5,null,-1]]}`, false, uint8(2))
	f.Add(`{"code":"Ok","durations":[[0],[1e300]]}`, true, uint8(1))
	f.Add(`{"code":"NoRoute"}`, false, uint8(0))
	f.Add(`{"code":"TooBig","message":"Too many table coordinates"}`, true, uint8(0))
	f.Fuzz(func(t *testing.T, body string, inbound bool, moreBlocks uint8) {
		way, blocks := fromKitchen, 1+int(moreBlocks)
		if inbound {
			way = toKitchen
		}
		answers, err := readTable([]byte(body), way, blocks)
		if err == nil && len(answers) != blocks || err != nil && answers != nil {
			t.Fatalf("%d answers for %d blocks, and the error %v", len(answers), blocks, err)
		}
		for _, a := range answers {
			if a.seconds < 0 || a.seconds > maxSeconds || !a.known && a.seconds != 0 {
				t.Errorf("accepted %+v", a)
			}
		}
	})
}
