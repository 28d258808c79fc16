fn tick() {
    this.provinces.for_each(|| {
        let people = this.pops.reduce(|sum| sum + this.size, 0.0);
        let anger = this.pops.reduce(|sum| sum + this.size * this.militancy, 0.0);
        this.population = people;
        this.unrest = if people > 0.0 { anger / people } else { 0.0 };
    });
}
