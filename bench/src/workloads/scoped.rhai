fn tick() {
    if this.literacy <= 70.0 { return; }
    this.prestige += 5.0;
    this.provinces.for_each(|| if this.fortLevel < 2.0 {
        // Soldiers are the third type.
        this.pops.for_each(|| if this.popType == 2.0 {
            this.militancy -= 1.0;
            this.size += 10.0;
        });
    });
}
