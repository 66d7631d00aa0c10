package order

// An apply decides by these sizes, so they do not ask the codec, whose sizes may change with a release.
// They count text, and a little for each line, option group and choice.
const bytesPerLine, bytesPerOption = 32, 8

// BytesOf is about how much room some lines take.
func BytesOf(lines []CartLine) int64 {
	size := 0
	for i := range lines {
		line := &lines[i]
		size += bytesPerLine + len(line.RestaurantID) + len(line.ItemID) + len(line.Note) + bytesOfOptions(line.Options)
	}
	return int64(size)
}

// LineBytes is about how much room a plan's lines take.
func (p *Plan) LineBytes() (size int) {
	for i := range p.Parts {
		for _, line := range p.Parts[i].Lines {
			size += bytesPerLine + len(line.ItemID) + len(line.Name) + len(line.Note) + bytesOfOptions(line.Options)
		}
	}
	return size
}

func bytesOfOptions(selections []Selection) (size int) {
	for _, selection := range selections {
		size += bytesPerOption + len(selection.Group)
		for _, choice := range selection.Choices {
			size += bytesPerOption + len(choice)
		}
	}
	return size
}
