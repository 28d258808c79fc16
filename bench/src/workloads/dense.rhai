fn tick() {
    this.provinces.for_each(|| this.pops.for_each(|| {
        let size = this.size;
        let money = this.money;
        money += size * 0.02 * (1.0 + this.literacy) - min(money * 0.01, 5.0);
        this.money = money;
        let militancy = this.militancy + if money < size * 0.1 { 0.05 } else { -0.02 };
        this.militancy = if militancy < 0.0 { 0.0 } else if militancy > 10.0 { 10.0 } else { militancy };
    }));
}
